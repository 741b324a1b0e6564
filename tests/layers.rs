//! Holds the library to the layers of `docs/architecture.md`, by reading what each file imports.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};

/// Each top-level module, and those that it may import beside `frame` and `files`.
const LAYERS: [(&str, &[&str]); 11] = [
    ("frame", &[]),
    ("files", &[]),
    ("inference", &[]),
    ("vision", &["inference"]),
    ("prosthesis", &["inference"]),
    ("pipeline", &["vision", "prosthesis"]),
    ("world", &["pipeline"]),
    ("lab", &["world"]),
    ("analysis", &["lab"]),
    ("app", &["lab"]),
    ("cli", &["analysis", "app"]),
];

/// Crates, by the start of their names, and the only modules that may use them.
const CONFINED: [(&str, &[&str]); 4] = [
    ("clap", &["cli"]),
    ("anyhow", &["app", "cli"]),
    ("bevy", &["world", "app"]),
    ("ort", &["inference"]),
];

/// A path from the crate's root, or one that begins with another crate's name.
type Name = Vec<String>;

/// The paths that one file mentions outside its tests.
#[derive(Default)]
struct Mentions {
    paths: Vec<Name>,
    use_prefix: Name,
}

impl Visit<'_> for Mentions {
    fn visit_item(&mut self, item: &syn::Item) {
        let attributes = match item {
            syn::Item::Mod(module) => &module.attrs[..],
            syn::Item::Fn(function) => &function.attrs,
            syn::Item::Use(import) => &import.attrs,
            _ => &[],
        };
        if !attributes.iter().any(marks_a_test) {
            visit::visit_item(self, item);
        }
    }

    fn visit_use_tree(&mut self, tree: &syn::UseTree) {
        let last = match tree {
            syn::UseTree::Path(path) => &path.ident,
            syn::UseTree::Name(name) => &name.ident,
            syn::UseTree::Rename(rename) => &rename.ident,
            syn::UseTree::Glob(_) => return self.paths.push(self.use_prefix.clone()),
            syn::UseTree::Group(_) => return visit::visit_use_tree(self, tree),
        };
        self.use_prefix.push(last.to_string());
        match tree {
            syn::UseTree::Path(path) => self.visit_use_tree(&path.tree),
            _ => self.paths.push(self.use_prefix.clone()),
        }
        self.use_prefix.pop();
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|part| part.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// The path in `pub(in …)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn marks_a_test(attribute: &syn::Attribute) -> bool {
    match &attribute.meta {
        syn::Meta::List(list) => {
            list.path.is_ident("cfg") && list.tokens.to_string().contains("test")
        }
        other => other.path().is_ident("test"),
    }
}

/// Every module under `folder` that is not a test, with the paths that it mentions.
fn read_modules(folder: &Path, parent: &[String], modules: &mut BTreeMap<Name, Vec<Name>>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let mut module = parent.to_vec();
        if stem != "mod" {
            module.push(stem.into());
        }
        if ["tests", "lib", "main"].contains(&stem) {
            continue;
        } else if path.is_dir() {
            read_modules(&path, &module, modules);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let mut mentions = Mentions::default();
            mentions.visit_file(&syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap());
            modules.insert(module, mentions.paths);
        }
    }
}

fn modules() -> BTreeMap<Name, Vec<Name>> {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut modules);
    modules
}

/// A path that begins with `crate`, `self` or `super`, from the crate's root.
fn from_root(module: &[String], path: &[String]) -> Option<Name> {
    let ups = path.iter().take_while(|part| *part == "super").count();
    match path[0].as_str() {
        "crate" => Some(path[1..].to_vec()),
        "self" => Some([module, &path[1..]].concat()),
        "super" => Some([&module[..module.len() - ups], &path[ups..]].concat()),
        _ => None,
    }
}

fn may_import(importer: &str, imported: &str) -> bool {
    let (_, below) = LAYERS.iter().find(|(name, _)| *name == importer).expect("a listed module");
    let is_shared = imported == "frame" || (imported == "files" && importer != "frame");
    importer == imported || is_shared || below.iter().any(|layer| may_import(layer, imported))
}

#[test]
fn each_module_imports_only_the_layers_below_it() {
    for (module, paths) in modules() {
        for imported in paths.iter().filter_map(|path| from_root(&module, path)) {
            assert!(may_import(&module[0], &imported[0]), "{module:?} imports {imported:?}");
        }
    }
    assert!(!may_import("app", "analysis") && !may_import("analysis", "app"));
}

#[test]
fn clap_anyhow_bevy_and_onnx_runtime_keep_to_their_modules() {
    let modules = modules();
    for (library, allowed) in CONFINED {
        let is_of_library = |path: &Name| path[0].split('_').next() == Some(library);
        let users = modules.iter().filter(|(_, paths)| paths.iter().any(is_of_library));
        let users = BTreeSet::from_iter(users.map(|(module, _)| module[0].as_str()));
        assert_eq!(users, BTreeSet::from_iter(allowed.iter().copied()), "{library}");
    }
}

#[test]
fn the_parts_of_a_module_import_one_another_in_no_circle() {
    let modules = modules();
    // A top-level module re-exports its parts' items, which are then imported under its own name.
    let part_with = |top: &String, item: &String| {
        let exports = &modules[&vec![top.clone()]];
        let export = exports.iter().find(|path| path.last() == Some(item));
        export.map_or(item, |path| path.iter().find(|part| *part != "self").unwrap()).clone()
    };
    let mut imports = BTreeMap::<Name, BTreeSet<Name>>::new();
    for (module, paths) in modules.iter().filter(|(module, _)| module.len() > 1) {
        let own_part = &module[..2];
        for path in paths.iter().filter_map(|path| from_root(module, path)) {
            if let [top, item, ..] = &path[..] {
                let part = vec![top.clone(), part_with(top, item)];
                if part != own_part {
                    imports.entry(own_part.to_vec()).or_default().insert(part);
                }
            }
        }
    }
    assert!(imports.len() > 50, "the imports were not read");

    // Whatever imports nothing that is left, or is imported by nothing, lies on no circle.
    loop {
        let before = imports.clone();
        for (part, imported) in &mut imports {
            let is_imported = before.values().any(|others| others.contains(part));
            imported.retain(|other| is_imported && before.contains_key(other));
        }
        imports.retain(|_, imported| !imported.is_empty());
        if imports == before {
            break;
        }
    }
    assert!(imports.is_empty(), "these import one another in a circle: {imports:?}");
}
