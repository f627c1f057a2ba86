//! The order of the modules, as docs/architecture.md gives it.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|name| name == "tests") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().filter(|&extension| extension == "rs").map(|_| path.into())),
    }
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| `error`")).take_while(|line| line.starts_with('|'));
    let order: Vec<&str> = rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    // What the crate's root exports stands for the module that it comes from.
    let rank = |name: &str| match name {
        "Extractor" => order.iter().position(|&module| module == "store"),
        "Curriculum" => order.iter().position(|&module| module == "train"),
        _ => order.iter().position(|&module| module == name),
    };
    let mut imports = 0;
    for path in sources(&root.join("src")) {
        let top = Path::new(path.strip_prefix(root.join("src")).unwrap().iter().next().unwrap());
        let module = top.file_stem().unwrap().to_str().unwrap();
        if ["lib", "bin"].contains(&module) {
            continue;
        }
        let (own, text) = (rank(module).expect("the page lists every module"), fs::read_to_string(&path).unwrap());
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        for rest in code.filter(|line| !line.trim().starts_with("//")).flat_map(|line| line.split("crate::").skip(1)) {
            let names = rest.split(|c: char| !c.is_alphanumeric()).take(if rest.starts_with('{') { 99 } else { 1 });
            for other in names.filter_map(rank) {
                assert!(other <= own, "{} imports from {}", path.display(), order[other]);
                imports += 1;
            }
        }
    }
    assert!(imports > 200, "{imports}");
}
