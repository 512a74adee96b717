//! One object of the input, which stays packed until it is needed.

use std::rc::Rc;

use serde_json::{Value, json};

use super::{
    allowance::Size,
    measure::DEEPEST,
    tape::{Collection, Node, Place, Tape},
};
use crate::cli::{Error, Result};

/// One object, of any kind.
#[derive(Clone)]
pub struct Manifest {
    source: Rc<Source>,
    place: Place,
    implied: Option<Rc<Type>>,
}

struct Source {
    file: Box<str>,
    tape: Tape,
}

/// The API server leaves these out of the items of a typed list.
struct Type {
    kind: String,
    api_version: String,
}

impl Manifest {
    /// One that comes from no file.
    pub fn made(value: &Value) -> Self {
        let source = Rc::new(Source { file: "".into(), tape: Tape::of(value) });
        Self { source, place: Place::default(), implied: None }
    }

    /// Gives `take` each object of a file, also from within `List`s.
    pub(super) fn each_in(file: &str, tape: Tape, take: &mut dyn FnMut(Self) -> Result<()>) -> Result<()> {
        let source = Rc::new(Source { file: file.into(), tape });
        let mut documents = source.tape.documents();
        documents.try_for_each(|it| Self { source: source.clone(), place: it.place, implied: None }.unlist(take))
    }

    fn unlist(self, take: &mut dyn FnMut(Self) -> Result<()>) -> Result<()> {
        if !self.node().is(Collection::Map) {
            let fault = || Error(format!("{}: this is not a Kubernetes object", self.position("")));
            return self.node().is_null().then_some(()).ok_or_else(fault);
        }
        let Some((kind, items)) = self.text("/kind").strip_suffix("List").zip(self.node().field("items")) else {
            return take(self);
        };
        let implied = Rc::new(Type { kind: kind.into(), api_version: self.text("/apiVersion").into() });
        let mut unlist = |item: Node<'_>| {
            let is_bare = ["kind", "apiVersion"].iter().all(|name| item.field(name).is_none_or(Node::is_null));
            let implied = is_bare.then(|| implied.clone());
            Self { source: self.source.clone(), place: item.place, implied }.unlist(take)
        };
        if items.is(Collection::List) { items.within().try_for_each(unlist) } else { unlist(items) }
    }

    fn node(&self) -> Node<'_> {
        self.source.tape.at(self.place)
    }

    pub fn value(&self) -> Value {
        let mut value = self.node().value();
        if let Some(Type { kind, api_version }) = self.implied.as_deref() {
            value["kind"] = json!(kind);
            value["apiVersion"] = json!(Some(api_version).filter(|it| !it.is_empty()));
        }
        value
    }

    pub(super) fn size(&self) -> Size {
        let mut size = self.node().size();
        size.text += self.implied.as_ref().map_or(0, |it| it.kind.len() + it.api_version.len());
        size
    }

    pub fn entries(&self) -> Size {
        self.node().field("spec").map(Node::entries).unwrap_or_default()
    }

    /// The file and line of a field such as `spec.operations[0]`, or of the nearest one around it that is there.
    pub fn position(&self, field: &str) -> String {
        format!("{}:{}", self.source.file, line(self.node(), field))
    }

    pub fn is_core(&self, kind: &str) -> bool {
        self.text("/apiVersion") == "v1" && self.text("/kind") == kind
    }

    /// The text at a path such as `/metadata/name`; empty if there is none.
    pub fn text(&self, pointer: &str) -> &str {
        match (pointer, &self.implied) {
            ("/kind", Some(implied)) => &implied.kind,
            ("/apiVersion", Some(implied)) => &implied.api_version,
            _ => pointer.split('/').skip(1).try_fold(self.node(), Node::field).map_or("", Node::text),
        }
    }
}

/// A key may hold dots itself, so the longest that fits is taken.
fn line(node: Node<'_>, path: &str) -> u32 {
    let child = |step: &str| match node.is(Collection::List) {
        true => node.within().nth(step.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?),
        false => node.field(step),
    };
    let ends = path.match_indices(['.', '[']).map(|(end, _)| end).take(DEEPEST).chain([path.len()]);
    let nearest = ends.filter_map(|end| Some((child(&path[..end])?, &path[end..]))).last();
    nearest.map_or(node.line(), |(child, rest)| line(child, rest.strip_prefix('.').unwrap_or(rest)))
}
