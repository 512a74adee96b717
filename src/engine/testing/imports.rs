//! Holds the engine's files to their layers. Tests may import anything, and are left out.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::{Item, UseTree, visit::Visit};

/// Each may import only those before it.
const LAYERS: [&str; 8] = ["error", "kube", "kind", "plan", "strategy", "run", "preview", "registry"];

/// From the crate's root, such as `engine::plan::object`.
type Name = Vec<String>;

/// What each file of the engine imports from the others, with re-exports followed to the file that defines the item.
fn imports() -> BTreeMap<Name, BTreeSet<Name>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(root.join("engine")) {
        let path = entry.unwrap().into_path();
        let stem = path.strip_prefix(&root).unwrap().with_extension("");
        let name: Name = stem.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|it| it != "mod").collect();
        if path.is_file() && !name.iter().any(|part| part == "testing" || part == "tests") {
            files.insert(name.clone(), File::parse(name, &fs::read_to_string(path).unwrap()));
        }
    }
    let imported = |(name, file): (&Name, &File)| {
        let defining = file.paths.iter().filter_map(|path| defining_file(&files, path));
        (name.clone(), defining.filter(|other| other != name).collect())
    };
    files.iter().map(imported).collect()
}

fn defining_file(files: &BTreeMap<Name, File>, path: &[String]) -> Option<Name> {
    let (name, file) = (1..=path.len()).rev().find_map(|length| files.get_key_value(&path[..length]))?;
    match path.get(name.len()).and_then(|item| file.exports.get(item)) {
        Some(source) => defining_file(files, &[source, &path[name.len() + 1..]].concat()),
        None => Some(name.clone()),
    }
}

struct File {
    name: Name,
    /// Every path that it names, made absolute.
    paths: Vec<Name>,
    exports: BTreeMap<String, Name>,
}

impl File {
    fn parse(name: Name, source: &str) -> Self {
        let mut file = Self { name, paths: Vec::new(), exports: BTreeMap::new() };
        file.visit_file(&syn::parse_file(source).unwrap());
        file
    }

    fn absolute(&self, path: &[String]) -> Name {
        let ups = path.iter().take_while(|part| *part == "super").count();
        let parts = match path[0].as_str() {
            "crate" => path[1..].to_vec(),
            _ => [&self.name[..self.name.len() - ups], &path[ups..]].concat(),
        };
        parts.into_iter().filter(|part| part != "self").collect()
    }
}

impl Visit<'_> for File {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(module) if module.ident == "tests" => {}
            Item::Use(import) => {
                for path in leaves(&import.tree) {
                    let path = self.absolute(&path);
                    if !matches!(import.vis, syn::Visibility::Inherited) {
                        self.exports.insert(path.last().unwrap().clone(), path.clone());
                    }
                    self.paths.push(path);
                }
            }
            _ => syn::visit::visit_item(self, item),
        }
    }

    /// `pub(in crate::engine)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let parts: Name = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        if parts.len() > 1 {
            self.paths.push(self.absolute(&parts));
        }
        syn::visit::visit_path(self, path);
    }
}

fn leaves(tree: &UseTree) -> Vec<Name> {
    match tree {
        UseTree::Path(it) => {
            leaves(&it.tree).into_iter().map(|rest| [vec![it.ident.to_string()], rest].concat()).collect()
        }
        UseTree::Name(it) => vec![vec![it.ident.to_string()]],
        UseTree::Rename(it) => vec![vec![it.ident.to_string()]],
        UseTree::Group(it) => it.items.iter().flat_map(leaves).collect(),
        UseTree::Glob(_) => panic!("an import of everything hides what is used"),
    }
}

#[test]
fn imports_are_followed_to_the_file_that_defines_the_item() {
    let name = |path: &str| path.split("::").map(str::to_owned).collect::<Name>();
    let imported = &imports()[&name("engine::run::index")];
    for file in ["engine::run::schedule", "engine::plan::object", "engine::run::providers::view"] {
        assert!(imported.contains(&name(file)), "{file} is not among {imported:?}");
    }
}

#[test]
fn each_layer_imports_only_those_above_it_and_preview_never_imports_run() {
    let layer = |name: &Name| name.get(1).map(|it| LAYERS.iter().position(|layer| layer == it).expect("a new layer"));
    for (file, imported) in imports().iter().filter(|(file, _)| layer(file).is_some()) {
        for other in imported {
            assert!(layer(other).is_some_and(|its| Some(its) <= layer(file)), "{file:?} imports {other:?}");
            assert!((&*file[1], &*other[1]) != ("preview", "run"), "{file:?} imports {other:?}");
        }
    }
}

#[test]
fn no_file_imports_itself_through_others() {
    let mut left = imports();
    while let Some(leaf) = left.iter().find(|(_, imported)| imported.iter().all(|it| !left.contains_key(it))) {
        let leaf = leaf.0.clone();
        left.remove(&leaf);
    }
    let mutual = left.iter().flat_map(|(file, imported)| imported.iter().map(move |other| (file, other)));
    let mutual: Vec<_> = mutual.filter(|(file, other)| left.get(*other).is_some_and(|it| it.contains(*file))).collect();
    assert!(left.is_empty(), "these import each other: {mutual:?}; these lead to a cycle: {:?}", left.keys());
}
