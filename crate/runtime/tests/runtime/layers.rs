//! The runtime's folders import in one direction, and its modules in no cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each folder may import only those after it.
const FOLDERS: [&str; 7] = ["api", "schedule", "launch", "watchdog", "memory", "backend", "report"];

type Module = Vec<String>;

/// Gives the code of each module under a folder, without comments and unit tests.
fn read_modules(folder: &Path, parent: &Module, modules: &mut BTreeMap<Module, String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        // These two files are one module, for different targets.
        let name = if matches!(name, "native" | "web") { "engine" } else { name };
        let mut module = parent.clone();
        module.extend((!matches!(name, "mod" | "lib")).then(|| name.to_owned()));
        if path.is_dir() {
            read_modules(&path, &module, modules);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text
                .split("#[cfg(test)]")
                .next()
                .unwrap()
                .lines()
                .map(|line| line.split("//").next().unwrap());
            modules.entry(module).or_default().extend(code.flat_map(|line| [line, "\n"]));
        }
    }
}

/// Gives the deepest module that each `crate::`, `super::` or `pub use` path in the code names.
fn imports(module: &Module, code: &str, modules: &BTreeMap<Module, String>) -> BTreeSet<Module> {
    let starts =
        [("crate::", &[][..]), ("super::", &module[..module.len().saturating_sub(1)]), ("pub use ", module)];
    let mut found = BTreeSet::new();
    for (prefix, base) in starts {
        for rest in code.split(prefix).skip(1) {
            let end = rest.find(|c: char| !(c.is_alphanumeric() || "_:".contains(c))).unwrap();
            let group = rest[end..].strip_prefix('{').map_or("", |group| group.split('}').next().unwrap());
            for last in group.split(',') {
                let segments =
                    rest[..end].split("::").chain(last.trim().split("::")).filter(|name| !name.is_empty());
                let mut target: Module = base.iter().cloned().chain(segments.map(String::from)).collect();
                while !modules.contains_key(&target) {
                    target.pop();
                }
                found.extend((target != *module).then_some(target));
            }
        }
    }
    found
}

#[test]
fn imports_go_one_way() {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Module::new(), &mut modules);
    let mut graph: BTreeMap<_, _> =
        modules.iter().map(|(module, code)| (module, imports(module, code, &modules))).collect();
    assert!(graph.values().flatten().count() > modules.len(), "the imports were not found");

    let rank = |module: &Module| {
        module.first().map(|folder| FOLDERS.iter().position(|known| known == folder).unwrap())
    };
    for (module, imported) in &graph {
        for other in imported {
            assert!(rank(module) <= rank(other), "{module:?} imports {other:?}, which is above it");
        }
    }
    while let Some((&leaf, _)) =
        graph.iter().find(|(_, imported)| imported.iter().all(|other| !graph.contains_key(other)))
    {
        graph.remove(leaf);
    }
    assert!(graph.is_empty(), "these modules are in a cycle, or import one: {:?}", graph.keys());
}
