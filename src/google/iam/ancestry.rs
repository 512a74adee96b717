//! The policy that another one inherits from.

use reqwest::Method;

use super::{
    parents::{Dialect, Traits},
    target::IamPolicy,
};
use crate::{
    engine::{Problem, Result},
    google::{
        client::{Call, Client},
        names::last_part,
        service::Service,
    },
    json::text,
};

impl IamPolicy {
    /// `None` at the top of the hierarchy.
    pub async fn above(&self, client: &Client) -> Result<Option<Self>> {
        let path = match (self.parent.dialect, self.parent.traits) {
            (Dialect::Bucket, _) => self.project_of_bucket(client).await?,
            (_, Traits::Hierarchy) if self.name.starts_with("organizations/") => return Ok(None),
            (_, Traits::Hierarchy) => {
                let path = format!("{}/{}", self.parent.root, self.name);
                text(&get(client, self.parent.service, path, "name").await?, "parent").to_owned()
            }
            _ => return Ok(self.enclosing()),
        };
        let unknown =
            || Problem::invalid(format!("Google says that it is in {path:?}, which this version cannot read."));
        let services = [Service::ResourceManager, Service::Billing];
        match services.into_iter().find_map(|service| at(service, &path)) {
            None if path.is_empty() => Ok(None),
            found => found.map(Some).ok_or_else(unknown),
        }
    }

    /// The nearest resource in its own name that has a policy, such as a key's ring, or else its project.
    fn enclosing(&self) -> Option<Self> {
        let mut paths = self.name.rmatch_indices('/').filter_map(|(end, _)| self.name.get(..end));
        paths.find_map(|path| at(self.parent.service, path).or_else(|| at(Service::ResourceManager, path)))
    }

    /// A bucket knows only its project's number, and objects name a project by its id.
    async fn project_of_bucket(&self, client: &Client) -> Result<String> {
        let path = format!("{}/{}", self.parent.root, last_part(&self.name));
        let bucket = get(client, Service::Storage, path, "projectNumber").await?;
        let path = format!("v3/projects/{}", text(&bucket, "projectNumber"));
        let project = get(client, Service::ResourceManager, path, "projectId").await?;
        Ok(format!("projects/{}", text(&project, "projectId")))
    }
}

fn at(service: Service, path: &str) -> Option<IamPolicy> {
    format!("//{}/{path}", service.host()).parse().ok()
}

async fn get(client: &Client, service: Service, path: String, field: &str) -> Result<serde_json::Value> {
    let missing = Problem::invalid(format!("{} does not have {path}.", service.host()));
    client.read(Call::new(service, Method::GET, path), field).await?.ok_or(missing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_inherits_from_the_nearest_one_in_its_name_that_has_a_policy() {
        const PROJECT: &str = "//cloudresourcemanager.googleapis.com/projects/p";
        const INSTANCE: &str = "//spanner.googleapis.com/projects/p/instances/i";
        const RING: &str = "//cloudkms.googleapis.com/projects/p/locations/eu/keyRings/r";
        for (resource, above) in [
            (&*format!("{INSTANCE}/databases/d"), INSTANCE),
            (INSTANCE, PROJECT),
            (&format!("{RING}/cryptoKeys/k"), RING),
            (RING, PROJECT),
            ("//compute.googleapis.com/projects/p/regions/r/subnetworks/s", PROJECT),
            ("//iam.googleapis.com/projects/p/serviceAccounts/a@p.iam.gserviceaccount.com", PROJECT),
            ("//bigquery.googleapis.com/projects/p/datasets/projects", PROJECT),
        ] {
            assert_eq!(resource.parse::<IamPolicy>().unwrap().enclosing().unwrap().to_string(), above);
        }
    }
}
