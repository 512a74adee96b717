//! Image versions. The service stores the version that an alias resolved to, so they compare at the lesser precision.

use std::cmp::Ordering;

#[derive(Debug)]
pub struct Image {
    /// Empty for `latest`.
    composer: Vec<u32>,
    airflow: Vec<u32>,
    build: Option<u32>,
}

impl Image {
    pub fn parse(version: &str) -> Option<Self> {
        let numbers = |text: &str| text.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u32>>>();
        let (composer, airflow) = version.strip_prefix("composer-")?.split_once("-airflow-")?;
        let (airflow, build) = match airflow.split_once("-build.") {
            Some((airflow, build)) => (airflow, Some(build.parse().ok()?)),
            None => (airflow, None),
        };
        let composer = if composer == "latest" { Vec::new() } else { numbers(&composer.replace("-preview", ""))? };
        Some(Self { composer, airflow: numbers(airflow)?, build })
    }

    pub fn major(&self) -> Option<u32> {
        self.composer.first().copied()
    }

    /// How the Composer part and the Airflow part each compare.
    fn compare(&self, other: &Self) -> [Ordering; 2] {
        let numbers = |ours: &[u32], theirs: &[u32]| {
            ours.iter().zip(theirs).map(|(ours, theirs)| ours.cmp(theirs)).fold(Ordering::Equal, Ordering::then)
        };
        let build = self.build.zip(other.build).map_or(Ordering::Equal, |(ours, theirs)| ours.cmp(&theirs));
        [numbers(&self.composer, &other.composer), numbers(&self.airflow, &other.airflow).then(build)]
    }

    pub fn matches(&self, other: &Self) -> bool {
        self.compare(other) == [Ordering::Equal; 2]
    }

    /// The service goes neither back, nor to another major version of Composer or Airflow.
    pub fn is_upgrade_of(&self, live: &Self) -> bool {
        self.major().is_none_or(|major| Some(major) == live.major())
            && self.airflow.first() == live.airflow.first()
            && !self.compare(live).contains(&Ordering::Less)
    }
}

#[cfg(test)]
mod tests {
    use super::Image;

    #[test]
    fn versions_compare_by_number_at_the_lesser_precision() {
        let live = Image::parse("composer-3-airflow-2.11.1-build.14").unwrap();
        for (declared, matches, upgrades) in [
            ("composer-3-airflow-2", true, true),
            ("composer-latest-airflow-2.11", true, true),
            ("composer-3-airflow-2.11.1-build.14", true, true),
            ("composer-3-airflow-2.1", false, false),
            ("composer-3-airflow-2.11.1-build.9", false, false),
            ("composer-3-airflow-2.11.1-build.100", false, true),
            ("composer-3-airflow-2.12.0-build.1", false, true),
            ("composer-3-airflow-3", false, false),
            ("composer-2-airflow-2", false, false),
        ] {
            let image = Image::parse(declared).unwrap();
            assert_eq!(image.matches(&live), matches, "{declared}");
            assert_eq!(image.is_upgrade_of(&live), upgrades, "{declared}");
        }
    }
}
