//! What a kind supplies so that its objects can be made from what already exists.

use std::collections::BTreeMap;

use futures::future::LocalBoxFuture;
use serde_json::{Map, Value};

use super::{
    Kind, KindInfo, Problem, Provider, Result,
    contract::ProviderOf,
    plan::Model,
    preview::{Access, connect},
};
use crate::api;

/// The most pages to follow in one listing.
pub const MOST_PAGES: usize = 10_000;

/// Stands in for each secret value of a state file. Merely leaving one out could change what a resource means.
pub const HIDDEN: &str = "(a secret in the state)";

pub type ClientFor<K> = <ProviderOf<<K as Kind>::Model> as Provider>::Client;

pub trait Importable: Kind {
    const FILTERS: &[Filter];

    fn live(
        client: &ClientFor<Self>,
        provider: &ProviderOf<Self::Model>,
        selection: &Selection,
    ) -> impl Future<Output = Result<Vec<Draft>>>;

    /// The id may hold a password, so no message repeats it.
    fn from_id(id: &str) -> Result<Identified>;
    /// `r#type` is Terraform's, in lower case and without underscores. `None` if it is not this kind's.
    fn from_state(r#type: &str, attributes: &Value) -> Option<Result<Vec<Draft>>>;

    /// Joins the drafts that one object can hold.
    fn fold(drafts: Vec<Draft>) -> Vec<Draft> {
        drafts
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    Name,
    Prefix,
    Principal,
    Resource,
    Role,
    Member,
    /// The title; empty for none.
    Condition,
    Project,
    Region,
    Instance,
    Database,
}

#[derive(Default)]
pub struct Selection(pub BTreeMap<Filter, String>);

impl Selection {
    pub fn of<'a>(filters: impl IntoIterator<Item = (Filter, &'a str)>) -> Self {
        Self(filters.into_iter().map(|(filter, value)| (filter, value.to_owned())).collect())
    }

    pub fn get(&self, filter: Filter) -> Option<&str> {
        self.0.get(&filter).map(String::as_str)
    }

    pub fn allows(&self, filter: Filter, value: &str) -> bool {
        self.get(filter).is_none_or(|wanted| wanted == value)
    }

    pub fn allows_name(&self, name: &str) -> bool {
        self.allows(Filter::Name, name) && name.starts_with(self.get(Filter::Prefix).unwrap_or_default())
    }
}

pub enum Identified {
    /// The id says it all.
    Whole(Vec<Draft>),
    ToRead(Selection),
}

/// An object in the making. Its spec may still hold fields that the kind does not have, and empty ones.
pub struct Draft {
    pub name: Name,
    pub spec: Value,
    /// What the person has to know before applying it.
    pub note: Option<String>,
}

pub enum Name {
    /// The resource's own.
    Own(String),
    /// Words for something that has no name. A hash is added to them.
    Described(String),
}

impl Name {
    /// A valid name for an object. It depends on nothing else that is imported, and so stays the same.
    pub fn for_object(&self, identity: &str) -> String {
        const LONGEST: usize = 63;
        let (Self::Own(text) | Self::Described(text)) = self;
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let is_label = |part: &str| {
            part.starts_with(is_plain) && part.ends_with(is_plain) && part.chars().all(|c| is_plain(c) || c == '-')
        };
        if matches!(self, Self::Own(_)) && text.len() <= LONGEST && text.split('.').all(is_label) {
            return text.clone();
        }
        let (lower, hash) = (text.to_lowercase(), &api::digest(identity)[..8]);
        let mut words = lower.split(|c| !is_plain(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        words.truncate(LONGEST - hash.len() - 1);
        format!("{}-{hash}", words.trim_end_matches('-')).trim_start_matches('-').to_owned()
    }
}

impl Draft {
    pub fn new(name: Name, spec: Value) -> Self {
        Self { name, spec, note: None }
    }
}

type FromState = fn(&str, &Value) -> Option<Result<Vec<Draft>>>;

/// An [`Importable`] with its type erased.
pub struct Importer {
    pub kind: &'static KindInfo,
    /// Whether an object has to say `adopt` to hold what exists.
    pub needs_adoption: bool,
    pub filters: &'static [Filter],
    pub live: for<'a> fn(&'a Access, &'a Selection) -> LocalBoxFuture<'a, Result<Vec<Draft>>>,
    pub from_id: fn(&str) -> Result<Identified>,
    pub from_state: FromState,
    pub fold: fn(Vec<Draft>) -> Vec<Draft>,
}

impl Importer {
    pub fn of<K: Importable>() -> Self {
        Self {
            kind: K::INFO,
            needs_adoption: K::Model::ADOPTS,
            filters: K::FILTERS,
            live: |access, selection| {
                Box::pin(async move {
                    let (provider, client) = connect(access).await?;
                    K::live(&client, &provider, selection).await
                })
            },
            from_id: K::from_id,
            from_state: K::from_state,
            fold: K::fold,
        }
    }
}

pub fn camel_case(snake: &str) -> String {
    let mut words = snake.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    let capitalised =
        |word: &str| word.split_at_checked(1).map_or(word.into(), |(first, rest)| first.to_uppercase() + rest);
    words.fold(first, |name, word| name + &capitalised(word))
}

/// Terraform keeps a single block as a list of one.
fn single(value: &Value) -> &Value {
    value.as_array().map_or(value, |blocks| blocks.first().unwrap_or(&Value::Null))
}

/// The attribute at a dotted path of Terraform's names, in Terraform's state or Pulumi's.
pub fn attribute<'a>(attributes: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(attributes, |node, name| match single(node) {
        block if block == HIDDEN => block,
        block => block.get(name).unwrap_or(&block[camel_case(name)]),
    })
}

/// The items of a list. One that is secret as a whole has that for its only item.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(if list == HIDDEN { std::slice::from_ref(list) } else { &[] }, Vec::as_slice)
}

/// Fails if the value, or a part of it, is secret in the state.
pub fn in_the_open(value: &Value) -> Result<&Value> {
    match value.to_string().contains(HIDDEN) {
        true => Err(Problem::invalid("the state marks part of it as secret. Import it from the service.")),
        false => Ok(value),
    }
}

pub fn text<'a>(attributes: &'a Value, path: &str) -> &'a str {
    attribute(attributes, path).as_str().unwrap_or_default()
}

/// What `schema` has room for, under its names, without what is empty or the default. `Null` if nothing is left.
pub fn conform(value: &Value, schema: &Value) -> Value {
    if value == HIDDEN {
        return value.clone();
    }
    let is_required = |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&name.into()));
    let kept = match (schema["properties"].as_object(), value) {
        (Some(known), _) => {
            let given = single(value).as_object().into_iter().flatten();
            let conformed = given.filter_map(|(name, value)| {
                let (name, schema) = known.get_key_value(&camel_case(name))?;
                let is_empty_list = is_required(name) && value.as_array().is_some_and(Vec::is_empty);
                let value = if is_empty_list { value.clone() } else { conform(value, schema) };
                (!value.is_null()).then(|| (name.clone(), value))
            });
            Value::Object(conformed.collect::<Map<_, _>>())
        }
        (None, Value::Array(items)) => {
            items.iter().map(|item| conform(item, &schema["items"])).filter(|it| !it.is_null()).collect()
        }
        (None, Value::Object(entries)) => entries.clone().into_iter().filter(|(_, value)| !value.is_null()).collect(),
        (None, scalar) => scalar.clone(),
    };
    let is_unset = match &kept {
        Value::Object(fields) => fields.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::String(text) => text.is_empty(),
        // Where any type goes, a zero is a value like another.
        other => schema["type"].is_string() && (*other == false || other.as_f64() == Some(0.0)),
    };
    if is_unset || kept == schema["default"] { Value::Null } else { kept }
}
