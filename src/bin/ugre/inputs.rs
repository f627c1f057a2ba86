//! The options that name input files and say how to read them.

use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ugre::formats::{Format, Inputs};

/// Input files, and how to read them.
#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct InputArgs {
    /// Facts: a TSV or CSV table, N-Triples, Turtle, or a folder of them. May be repeated
    #[arg(long, value_name = "PATH", help_heading = HEADING)]
    pub kg: Vec<PathBuf>,
    /// Text, or an index of it: a file or a folder. May be repeated
    #[arg(long, value_name = "PATH", help_heading = HEADING)]
    pub corpus: Vec<PathBuf>,
    /// A table of ids and their names; plain text is linked with them, and with the ids that have none. May be repeated
    #[arg(long, value_name = "PATH", help_heading = HEADING)]
    pub names: Vec<PathBuf>,
    /// The corpus's format [default: by each file's first lines and extension]
    #[arg(long, ignore_case = true, help_heading = HEADING)]
    #[arg(value_parser = one_of::<Format>(Format::ALL.iter().map(|format| format.name())))]
    format: Option<Format>,
    /// The KG's columns: an order (head,tail,relation), or the header's names for head, relation and tail.
    /// Once, or once for each --kg
    #[arg(long, value_name = "COLUMNS", help_heading = HEADING)]
    kg_columns: Vec<String>,
    /// Keep only the KG's rows where COLUMN=VALUE, or COLUMN!=VALUE. May be repeated
    #[arg(long, value_name = "TEST", help_heading = HEADING)]
    kg_where: Vec<String>,
    /// The columns of --names: an order (_,id,name), or the header's names for the id, the name and any aliases.
    /// Once, or once for each --names
    #[arg(long, value_name = "COLUMNS", help_heading = HEADING)]
    name_columns: Vec<String>,
    /// The language of the names to read from RDF and UMLS, such as de or GER [default: English]
    #[arg(long, value_name = "CODE", help_heading = HEADING)]
    language: Option<String>,
    /// Put a prefix before the ids of one type of mention, as in Gene=GENE:. May be repeated
    #[arg(long = "id-prefix", value_name = "TYPE=PREFIX", value_parser = two_sides, help_heading = HEADING)]
    id_prefixes: Vec<(String, String)>,
    /// Respell the start of the corpus's ids, as in /m/=m. for Freebase. May be repeated
    #[arg(long = "id-replace", value_name = "FROM=TO", value_parser = two_sides, help_heading = HEADING)]
    id_replacements: Vec<(String, String)>,
    /// A table of the corpus's ids and the KG's ids for them. May be repeated
    #[arg(long = "id-map", value_name = "FILE", help_heading = HEADING)]
    id_maps: Vec<PathBuf>,
    /// Leave out the mentions of these types
    #[arg(long = "skip-type", value_name = "TYPE", value_delimiter = ',', help_heading = HEADING)]
    skipped_types: Vec<String>,
    /// Keep only the sentences that mention two of the KG's entities
    #[arg(long, help_heading = HEADING)]
    known_only: bool,
    /// A folder for temporary files, for a corpus that is larger than memory [default: that of the model or index
    /// being written; else memory]
    #[arg(long, value_name = "FOLDER", help_heading = HEADING)]
    scratch: Option<PathBuf>,
}

const HEADING: &str = "Inputs";

impl InputArgs {
    /// The same, as the library takes it.
    pub fn inputs(&self) -> Inputs {
        let args = self.clone();
        let mut inputs = Inputs::default();
        inputs.kg = args.kg;
        inputs.corpus = args.corpus;
        inputs.names = args.names;
        inputs.format = args.format;
        inputs.kg_columns = args.kg_columns;
        inputs.kg_where = args.kg_where;
        inputs.name_columns = args.name_columns;
        inputs.language = args.language;
        inputs.id_prefixes = args.id_prefixes;
        inputs.id_replacements = args.id_replacements;
        inputs.id_maps = args.id_maps;
        inputs.skipped_types = args.skipped_types;
        inputs.known_only = args.known_only;
        inputs.scratch = args.scratch;
        inputs
    }
}

/// Parses a value that has one of these names.
pub fn one_of<T: FromStr<Err = ugre::Error> + Clone + Send + Sync + 'static>(
    names: impl IntoIterator<Item = &'static str>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

fn two_sides(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(left, right)| (left.into(), right.into())).ok_or("expected two parts joined by =")
}
