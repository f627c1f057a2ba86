//! The page on which a curator accepts and rejects findings.

mod packed;

use std::io::{self, Write};
use std::path::Path;

use minijinja::{Environment, Value, context};

use crate::data::{Decision, builders};
use crate::infer::Finding;
use crate::store::write_atomically;
use crate::{Caveat, Result};
use packed::Packed;

/// The page's script. Its parts share one scope, and each uses only those before it.
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("curation/data.js"),
    include_str!("curation/decisions.js"),
    include_str!("curation/ledger.js"),
    include_str!("curation/relations.js"),
    include_str!("curation/evidence.js"),
    include_str!("curation/list.js"),
    include_str!("curation/actions.js"),
    include_str!("curation/controls.js"),
);

/// One HTML file that needs no server and no network. It saves what [`read_decisions`](crate::formats::read_decisions) reads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CurationPage<'a> {
    /// The facts to judge, in the order shown. Those of one pair are shown together, at the place of the first.
    pub findings: &'a [Finding],
    /// The page's heading.
    pub title: &'a str,
    /// Decisions of earlier rounds, which the page saves together with the new ones.
    pub earlier: &'a [Decision],
    /// The model's [caveat](crate::Extractor::caveat), which is shown above the facts.
    pub caveat: Option<Caveat>,
}

impl<'a> CurationPage<'a> {
    /// A page of these findings.
    pub fn new(findings: &'a [Finding]) -> Self {
        Self { findings, title: "Discoveries", earlier: &[], caveat: None }
    }

    builders!(with_title: title: &'a str, with_earlier: earlier: &'a [Decision], with_caveat: caveat: Option<Caveat>);

    /// Writes the page to a file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, |out| self.write(out))
    }

    /// Writes the page.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        // Only a `<` can end a script element early, and JSON has one only within strings.
        let data = serde_json::to_string(&Packed::new(self.findings, self.earlier))?.replace('<', "\\u003c");
        let style = include_str!("curation/page.css");
        let [data, style, script] = [data, style.into(), SCRIPT.into()].map(Value::from_safe_string);
        let caveat = self.caveat.map(|caveat| caveat.to_string());
        let values = context!(title => self.title, caveat, data, style, script);
        let page = Environment::new().render_named_str("page.html", include_str!("curation/page.html"), values);
        out.write_all(page.map_err(io::Error::other)?.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::super::findings::tests::{finding, read_findings};
    use super::*;

    fn html(page: CurationPage) -> String {
        let mut bytes = Vec::new();
        page.write(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn no_name_or_title_adds_markup() {
        let name = "</script><!--<img src=x>{{ 1 }}";
        let tags = |name| html(CurationPage::new(&[finding(name)]).with_title(name)).matches('<').count();
        assert_eq!(tags(name), tags("plain"));
    }

    #[test]
    fn a_fact_carries_its_stances_its_stated_figure_and_whether_only_paths_support_it() {
        let page = html(CurationPage::new(&read_findings()));
        assert!(page.contains(r#""states"]],0.5,false,"#) && page.contains(r#""denies"]],0.25,true,"#));
    }

    #[test]
    fn a_sentence_that_many_findings_share_is_stored_once() {
        let page = html(CurationPage::new(&vec![finding("Zoëol"); 50]));
        assert_eq!(page.matches("Zoëol hits XO.").count(), 1);
    }
}
