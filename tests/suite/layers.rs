//! The order of the modules, as docs/architecture.md gives it, and the imports between files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Module = Vec<String>;

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|name| name == "tests" || name == "bin") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().filter(|&extension| extension == "rs").map(|_| path.into())),
    }
}

/// Each module of the library, with its code less tests and comments.
fn modules() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("\nmod tests {").next().unwrap().lines().filter(|line| !line.trim().starts_with("//"));
        let path = path.strip_prefix(&root).unwrap().with_extension("");
        let names = path.iter().map(|name| name.to_str().unwrap().to_owned());
        (names.filter(|name| name != "mod" && name != "lib").collect(), code.collect::<Vec<_>>().join("\n"))
    };
    sources(&root).into_iter().map(read).collect()
}

/// The paths in the tree of names that `text` begins with, such as `a::{b, c::d}`.
fn paths(text: &mut &str) -> Vec<Module> {
    *text = text.trim_start();
    if let Some(rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        *text = rest;
        loop {
            all.extend(paths(text));
            let end = text.find([',', '}']).unwrap();
            let is_last = text[end..].starts_with('}');
            *text = &text[end + 1..];
            if is_last {
                return all;
            }
        }
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    *text = rest.strip_prefix("::").unwrap_or(rest);
    let tails = if rest.starts_with("::") { paths(text) } else { vec![Vec::new()] };
    tails.into_iter().filter(|_| !name.is_empty()).map(|tail| [vec![name.to_owned()], tail].concat()).collect()
}

/// The paths that follow each occurrence of `start`.
fn paths_from(code: &str, start: &str, skip: usize) -> Vec<Module> {
    code.match_indices(start).flat_map(|(at, _)| paths(&mut &code[at + skip..])).collect()
}

/// The module that defines what `path` names, as seen from `module`, through any re-exports.
fn home(all: &BTreeMap<Module, String>, module: &[String], path: &[String]) -> Module {
    let Some((name, rest)) = path.split_first() else { return module.into() };
    let child = [module, std::slice::from_ref(name)].concat();
    let uses =
        || ["\nuse ", "pub use ", ") use "].into_iter().flat_map(|start| paths_from(&all[module], start, start.len()));
    let imported = || uses().find(|path| path.last() == Some(name));
    match name.as_str() {
        "crate" => home(all, &[], rest),
        "self" => home(all, module, rest),
        "super" => home(all, &module[..module.len() - 1], rest),
        _ if all.contains_key(&child) => home(all, &child, rest),
        _ => match imported().filter(|path| path[0] != *name) {
            Some(path) => home(all, module, &[&path, rest].concat()),
            None => module.into(),
        },
    }
}

/// The modules that each imports from.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let all = modules();
    let of = |(module, code): (&Module, &String)| {
        // A `pub use` only hands a name on, so the file that takes it counts as the importer.
        let paths = [paths_from(code, "crate::", 0), paths_from(code, "\nuse ", 5)].concat();
        (module.clone(), paths.iter().map(|path| home(&all, module, path)).filter(|other| other != module).collect())
    };
    all.iter().filter(|(module, _)| !module.is_empty()).map(of).collect()
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let page = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| `error`")).take_while(|line| line.starts_with('|'));
    let order: Vec<&str> = rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    let rank = |module: &Module| order.iter().position(|name| *name == module[0]).expect("the page lists every module");
    let imports = imports();
    assert!(imports.values().flatten().count() > 500);
    for (module, others) in &imports {
        for other in others.iter().filter(|other| !other.is_empty()) {
            assert!(rank(other) <= rank(module), "{module:?} imports from {other:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    // Files that import nothing of what is left, or that nothing left imports, are in no circle.
    let mut left = imports();
    loop {
        let before = left.clone();
        left.retain(|module, others| {
            others.retain(|other| before.contains_key(other));
            !others.is_empty() && before.values().any(|others| others.contains(module))
        });
        if left.len() == before.len() {
            break;
        }
    }
    let lines = left.iter().map(|(module, others)| format!("{module:?} imports {others:?}"));
    assert!(left.is_empty(), "{}", Vec::from_iter(lines).join("\n"));
}
