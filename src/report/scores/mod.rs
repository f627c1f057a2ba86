//! The page of an experiment or an evaluation, with the paper's tables and figures.

mod figures;
mod plot;
mod published;
mod tables;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};

use crate::pipeline::Results;
use crate::store::write_atomically;
use crate::{Error, Result};
use figures::Figures;

/// One HTML file that needs no server, no network and no script.
#[derive(Clone, Copy, Debug)]
pub struct ScoresPage<'a> {
    results: &'a Results,
}

impl<'a> ScoresPage<'a> {
    /// A page of these results.
    pub fn new(results: &'a Results) -> Self {
        Self { results }
    }

    /// Writes the page to `path`. For `report.html`, the folder `report-files` beside it gets each plot as an SVG
    /// file and the numbers as `results.json`. Returns that folder.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let path = path.as_ref();
        let figures = Figures::new(self.results).map_err(Error::io(path))?;
        write_atomically(path, |out| self.render(&figures, out))?;
        let folder = Self::folder_beside(path);
        std::fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        write_atomically(folder.join("results.json"), |out| Ok(serde_json::to_writer(out, self.results)?))?;
        for (name, svg) in figures.named() {
            let file = folder.join(format!("{name}.svg"));
            match svg {
                Some(svg) => write_atomically(file, |out| out.write_all(svg.as_bytes()))?,
                // A plot of an earlier report would pass for one of this.
                None if file.exists() => std::fs::remove_file(&file).map_err(Error::io(&file))?,
                None => {}
            }
        }
        Ok(folder)
    }

    /// The folder that [`save`](Self::save) fills for a page at `path`.
    pub fn folder_beside(path: impl AsRef<Path>) -> PathBuf {
        let mut name = path.as_ref().file_stem().unwrap_or_default().to_owned();
        name.push("-files");
        path.as_ref().with_file_name(name)
    }

    /// Writes the page alone.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.render(&Figures::new(self.results)?, out)
    }

    fn render(&self, figures: &Figures, out: &mut dyn Write) -> io::Result<()> {
        let results = self.results;
        // The plots escape their own text.
        let drawn =
            figures.named().into_iter().filter_map(|(name, svg)| Some((name, Value::from_safe_string(svg?.into()))));
        let settings: Vec<String> = results.settings.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let values = context!(
            title => title(results),
            census => Value::from(Serde(&results.census)),
            first => Value::from(Serde(results.rows.first().and_then(|row| row.runs.first()))),
            study => Value::from(Serde(&results.case_study)),
            tables => Value::from(Serde(tables::all(results))),
            figures => Value::from(std::collections::BTreeMap::from_iter(drawn)),
            settings,
        );
        let mut environment = Environment::new();
        environment.add_filter("decimals", |number: f64| format!("{number:.3}"));
        let page = environment.render_named_str("page.html", include_str!("page.html"), values);
        out.write_all(page.map_err(io::Error::other)?.as_bytes())
    }
}

/// Names what was measured and on what. For one model it also gives the AUC.
fn title(results: &Results) -> String {
    let data = &results.census.name;
    let [row] = &results.rows[..] else { return format!("Evaluation of {} models on {data}", results.rows.len()) };
    let auc = row.measure("auc").map(|auc| format!(": AUC {auc}")).unwrap_or_default();
    format!("Evaluation of “{}” on {data}{auc}", row.name)
}
