//! Gathers drafts from a state or a service. They are kept as JSON text, since a state may hold a great many.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{
    left_out::{LeftOut, Origin},
    state::{Resource, Sensitive, Standing},
};
use crate::{
    cli::{
        Result,
        input::allowance::{Allowance, Size},
    },
    engine::preview::import::{Draft, Identified, Importer, Name, Selection},
};

/// What a draft takes until it is checked for conflicts and printed, besides its text.
const BYTES_FOR_EACH_DRAFT: usize = 768;

pub struct Packed {
    pub name: Name,
    pub spec: Box<str>,
    pub note: Option<String>,
    /// Places in `Found::origins`.
    pub origins: Vec<usize>,
}

impl Packed {
    pub fn new(Draft { name, spec, note }: Draft, origins: Vec<usize>) -> Self {
        Self { name, spec: spec.to_string().as_str().into(), note, origins }
    }

    pub fn spec(&self) -> Value {
        serde_json::from_str(&self.spec).unwrap_or_default()
    }

    pub fn draft(&self) -> Draft {
        Draft { name: self.name.clone(), spec: self.spec(), note: self.note.clone() }
    }
}

/// The provider configuration that a resource was made with, where that says which cluster or org it is in.
/// Google's resources say so themselves.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    service: &'static str,
    /// Empty for the default configuration.
    name: String,
}

impl Site {
    fn of(resource: &Resource<'_>) -> Option<Self> {
        let service = ["kafka", "cpln"].into_iter().find(|service| resource.r#type.starts_with(service))?;
        let words = resource.alias.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Some(Self { service, name: words.collect::<Vec<_>>().join("-").to_lowercase() })
    }

    /// The name of its provider, if that cannot be the one that the others have.
    pub fn own_provider(&self, in_use: &BTreeSet<Self>) -> Option<&str> {
        let has_rival = in_use.iter().any(|other| other.service == self.service && other != self);
        (has_rival && !self.name.is_empty()).then_some(&self.name)
    }
}

pub struct Group<'a> {
    pub importer: &'a dyn Importer,
    pub drafts: Vec<Packed>,
}

/// The resources of one kind of which a state gives only the id. The lists are in step.
pub struct Unread<'a> {
    pub importer: &'a dyn Importer,
    pub selections: Vec<Selection>,
    pub sources: Vec<(Origin, Sensitive)>,
}

pub struct Found<'a> {
    /// By kind and site.
    pub groups: BTreeMap<(&'static str, Option<Site>), Group<'a>>,
    /// By kind.
    pub unread: BTreeMap<&'static str, Unread<'a>>,
    pub sites: BTreeSet<Site>,
    pub origins: Vec<Origin>,
    pub left_out: LeftOut,
    pub allowance: Allowance,
}

impl<'a> Found<'a> {
    pub fn new(allowance: Allowance) -> Self {
        let (groups, unread, sites, origins, left_out) = Default::default();
        Self { groups, unread, sites, origins, left_out, allowance }
    }

    pub fn add_from_service(&mut self, importer: &'a dyn Importer, drafts: Vec<Draft>) {
        let kind = importer.kind().names.kind;
        let drafts = drafts.into_iter().map(|draft| Packed::new(draft, Vec::new())).collect();
        self.groups.insert((kind, None), Group { importer, drafts });
    }

    /// With `only`, what other kinds would take is passed over.
    pub fn add_from_state(
        &mut self,
        resource: &Resource<'_>,
        all: &[&'a dyn Importer],
        only: Option<&str>,
    ) -> Result<()> {
        let origin = Origin::of(resource);
        match resource.standing {
            Standing::Managed => {}
            Standing::Data => return self.leave_out(&origin, "it is only read there, not managed."),
            Standing::Deposed => return self.leave_out(&origin, "it is waiting to be destroyed."),
        }
        let site = Site::of(resource);
        if let Some(site) = site.as_ref().filter(|site| !self.sites.contains(site)) {
            self.allowance.spend(4096 + 8 * site.name.len())?;
            self.sites.insert(site.clone());
        }
        let Some(&importer) = all.iter().find(|importer| importer.takes(&resource.r#type)) else {
            return self.leave_out(&origin, "Moorline has no kind for it.");
        };
        let kind = importer.kind().names.kind;
        if only.is_some_and(|only| only != kind) {
            return Ok(());
        }
        let attributes = match resource.attributes() {
            Ok(attributes) => attributes,
            Err(error) => return self.leave_out(&origin, &error.0),
        };
        self.allowance.make_room_to_unpack(Size::of_json(&attributes.to_string()))?;
        self.allowance.spend(origin.address.len() + origin.r#type.len())?;
        match importer.read_state(&resource.r#type, &attributes).transpose() {
            Ok(Some(Identified::Whole(drafts))) => self.add(importer, site, origin, drafts),
            Ok(Some(Identified::ToRead(selection))) => {
                let sensitive = resource.sensitive(&attributes)?;
                let text: usize = selection.0.values().map(String::len).sum();
                self.allowance.spend(BYTES_FOR_EACH_DRAFT + text + sensitive.bytes())?;
                let unread =
                    self.unread.entry(kind).or_insert(Unread { importer, selections: Vec::new(), sources: Vec::new() });
                unread.selections.push(selection);
                unread.sources.push((origin, sensitive));
                Ok(())
            }
            Ok(None) => Ok(()),
            Err(problem) => self.leave_out(&origin, &problem.to_string()),
        }
    }

    pub fn add(
        &mut self,
        importer: &'a dyn Importer,
        site: Option<Site>,
        origin: Origin,
        drafts: Vec<Draft>,
    ) -> Result<()> {
        let group =
            self.groups.entry((importer.kind().names.kind, site)).or_insert(Group { importer, drafts: Vec::new() });
        for draft in drafts {
            let draft = Packed::new(draft, vec![self.origins.len()]);
            let text = 2 * draft.spec.len() + draft.note.as_ref().map_or(0, String::len);
            self.allowance.spend(BYTES_FOR_EACH_DRAFT + text)?;
            group.drafts.push(draft);
        }
        self.origins.push(origin);
        Ok(())
    }

    pub fn leave_out(&mut self, origin: &Origin, cause: &str) -> Result<()> {
        self.left_out.add(origin, cause, &mut self.allowance)
    }
}
