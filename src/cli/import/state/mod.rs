//! The resources in a state file of Terraform or Pulumi, one at a time.

mod flat;
mod pulumi;
mod raw;
mod secrets;
mod sensitive;
mod terraform;

use serde_json::Value;

use self::raw::Raw;
pub use self::sensitive::Sensitive;
use crate::{
    cli::{Error, Result},
    json::items,
};

pub const LARGEST_STATE: u64 = 512 << 20;

#[derive(Clone, Copy)]
pub enum Tool {
    Terraform,
    Pulumi,
}

pub struct Resource<'a> {
    pub address: String,
    /// As the tool has it.
    pub written_type: String,
    /// Terraform's, in lower case and without underscores.
    pub r#type: String,
    /// Words for the provider configuration that it was made with; empty for the default one.
    pub alias: String,
    pub standing: Standing,
    attributes: Attributes<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Managed,
    /// The tool only reads it.
    Data,
    /// It was replaced, and is waiting to be destroyed.
    Deposed,
}

/// Each with what marks its secrets.
enum Attributes<'a> {
    Nested { nested: Raw<'a>, secret_paths: Raw<'a> },
    Flat { flat: Raw<'a>, secret_paths: Raw<'a> },
    Shown { values: Raw<'a>, mask: Raw<'a> },
    Pulumi(Raw<'a>),
}

type Take<'t> = &'t mut dyn FnMut(Resource<'_>) -> Result<()>;

impl Resource<'_> {
    /// With each secret hidden.
    pub fn attributes(&self) -> Result<Value> {
        let mut attributes = self.with_secrets()?;
        match self.attributes {
            Attributes::Nested { secret_paths, .. } | Attributes::Flat { secret_paths, .. } => {
                items(&secret_paths.unpack()?).iter().for_each(|path| secrets::hide_at(&mut attributes, items(path)));
            }
            Attributes::Shown { mask, .. } => secrets::hide_like(&mut attributes, &mask.unpack()?),
            Attributes::Pulumi(_) => secrets::hide_pulumis(&mut attributes),
        }
        if attributes.is_object() { Ok(attributes) } else { Err(Error("the state holds no attributes for it.".into())) }
    }

    /// What is hidden in `attributes`, which are its own.
    pub fn sensitive(&self, attributes: &Value) -> Result<Sensitive> {
        Ok(Sensitive::between(&self.with_secrets()?, attributes))
    }

    fn with_secrets(&self) -> Result<Value> {
        match self.attributes {
            Attributes::Flat { flat, .. } => flat::expand(&flat.unpack()?),
            Attributes::Nested { nested: raw, .. }
            | Attributes::Shown { values: raw, .. }
            | Attributes::Pulumi(raw) => raw.unpack(),
        }
    }
}

/// Names are repeated for each instance, so an endless one is cut.
pub fn shortened(text: &str) -> String {
    const LONGEST: usize = 1000;
    if text.len() <= LONGEST { text.into() } else { format!("{}...", &text[..text.floor_char_boundary(LONGEST)]) }
}

impl Tool {
    pub fn read(self, text: &str, take: Take<'_>) -> Result<()> {
        let [deployment, checkpoint, version, resources, modules, backend, format, values, planned] = Raw::parse(text)?
            .fields([
                "deployment",
                "checkpoint",
                "version",
                "resources",
                "modules",
                "backend",
                "format_version",
                "values",
                "planned_values",
            ]);
        let stack = [deployment, checkpoint.fields(["latest"])[0]].into_iter().find(|it| it.is_map());
        let (is_old, fail) =
            (["1", "2", "3"].iter().any(|old| version.is(old)), |cause: &str| Err(Error(cause.into())));
        match (self, stack) {
            (Self::Terraform, Some(_)) => fail("this is Pulumi's; pass it as --pulumi-state"),
            (Self::Terraform, _) if version.is("4") => terraform::version_4(resources, take),
            // `.terraform/terraform.tfstate`, which has version 3 to this day.
            (Self::Terraform, _) if is_old && backend.is_map() && !has_resources(modules) => {
                fail("it only says where the state is kept; pass what `terraform state pull` prints")
            }
            (Self::Terraform, _) if is_old && modules.is_list() => terraform::version_3(modules, take),
            (Self::Terraform, _) if format.is_text() && planned.is_null() => {
                terraform::shown(values.fields(["root_module"])[0], 0, take)
            }
            (Self::Terraform, _) => {
                fail("it is neither a state of version 4 or 3, unencrypted, nor what `show -json` prints of one")
            }
            (Self::Pulumi, Some(stack)) => pulumi::stack(stack, take),
            (Self::Pulumi, None) => fail("it is not what `pulumi stack export` prints"),
        }
    }
}

fn has_resources(modules: Raw<'_>) -> bool {
    // An error ends the walk at the first one.
    terraform::version_3(modules, &mut |_| Err(Error(String::new()))).is_err()
}
