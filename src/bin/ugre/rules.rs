//! The options that overrule what the knowledge graph shows of its relations.

use clap::Args;
use ugre::data::Rule;

const HEADING: &str = "Rules of the relations, in place of those that the KG shows (each may be repeated)";

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct RuleArgs {
    /// This relation holds both ways
    #[arg(long, value_name = "RELATION", help_heading = HEADING)]
    symmetric: Vec<String>,
    /// Each of these two is the other from tail to head
    #[arg(long, num_args = 2, value_names = ["A", "B"], help_heading = HEADING)]
    inverse: Vec<String>,
    /// This relation is a hierarchy that leads to the broader, as is_a does
    #[arg(long, value_name = "RELATION", help_heading = HEADING)]
    broader: Vec<String>,
    /// This relation is a hierarchy that leads to the narrower
    #[arg(long, value_name = "RELATION", help_heading = HEADING)]
    narrower: Vec<String>,
    /// These two conflict on one pair
    #[arg(long, num_args = 2, value_names = ["A", "B"], help_heading = HEADING)]
    opposite: Vec<String>,
    /// Drop the rules that were found for this relation
    #[arg(long, value_name = "RELATION", help_heading = HEADING)]
    plain: Vec<String>,
}

impl RuleArgs {
    pub fn rules(&self) -> Vec<Rule> {
        let of_one = |names: &[String], rule: fn(String) -> Rule| Vec::from_iter(names.iter().cloned().map(rule));
        let of_two = |names: &[String], rule: fn(String, String) -> Rule| {
            Vec::from_iter(names.as_chunks().0.iter().cloned().map(|[one, other]| rule(one, other)))
        };
        [
            of_one(&self.plain, Rule::Plain),
            of_one(&self.symmetric, Rule::Symmetric),
            of_two(&self.inverse, Rule::Inverse),
            of_one(&self.broader, Rule::Broader),
            of_one(&self.narrower, Rule::Narrower),
            of_two(&self.opposite, Rule::Opposite),
        ]
        .concat()
    }
}
