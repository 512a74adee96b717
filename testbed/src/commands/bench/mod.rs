//! Benchmarks of a release build. Each run gets a cluster and a broker of its own.

mod acls;
mod crossplane;
mod members;
mod stand;
mod targets;

use std::{
    collections::BTreeMap,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::Args;

use super::{Profile, build_operator, cargo};

#[derive(Args)]
pub struct Options {
    /// How many KafkaAcl objects
    #[arg(long, value_delimiter = ',', default_value = "1000,10000")]
    acls: Vec<usize>,
    /// How many Control Plane policies, and how many environments, each a target of its own
    #[arg(long, value_delimiter = ',', default_value = "100,1000")]
    targets: Vec<usize>,
    /// How many IAM members, against OpenTofu. In all three, 0 leaves that benchmark out
    #[arg(long, value_delimiter = ',', default_value = "100")]
    members: Vec<usize>,
    #[command(flatten)]
    peer: crossplane::Peer,
    /// Measure this program instead of building one, to compare two builds
    #[arg(long)]
    operator: Option<PathBuf>,
    /// How often to measure each
    #[arg(long, default_value = "3")]
    runs: usize,
}

type Benchmark = fn(&Path, usize, &mut Results) -> Result<()>;

/// Samples by what was measured.
#[derive(Default)]
pub struct Results(BTreeMap<String, Vec<f64>>);

impl Results {
    fn add(&mut self, measure: String, value: f64) {
        eprintln!("{measure}: {value:.2}");
        self.0.entry(measure).or_default().push(value);
    }
}

pub fn run(options: &Options) -> Result<()> {
    if cfg!(debug_assertions) {
        // The floor's client runs in this process, and an unoptimised one would flatter the operator.
        let mut optimised = cargo();
        optimised.args(["run", "--locked", "--release", "--example=testbed", "--"]).args(std::env::args_os().skip(1));
        return Err(optimised.exec().into());
    }
    let operator = options.operator.clone().map_or_else(|| build_operator(Profile::Release), Ok)?;
    let mut results = Results::default();
    let benchmarks: [(Benchmark, _); 3] =
        [(acls::measure, &options.acls), (targets::measure, &options.targets), (members::measure, &options.members)];
    for _ in 0..options.runs {
        for (measure, sizes) in benchmarks {
            for size in sizes.iter().filter(|size| **size > 0) {
                measure(&operator, *size, &mut results)?;
            }
        }
        crossplane::measure(&operator, &options.peer, &mut results)?;
    }
    println!("| Measure | Median | Least | Most |\n|---|---|---|---|");
    for (measure, mut samples) in results.0 {
        samples.sort_by(f64::total_cmp);
        let (least, most, middle) = (samples[0], samples[samples.len() - 1], samples.len() / 2);
        let median = samples[middle].midpoint(samples[samples.len() - 1 - middle]);
        println!("| {measure} | {median:.2} | {least:.2} | {most:.2} |");
    }
    Ok(())
}
