//! Chooses the replicas of each partition when the replication factor changes.

use std::collections::{BTreeMap, HashMap};

/// The live brokers, each with its rack.
pub type Brokers = BTreeMap<i32, Option<String>>;

#[derive(Clone, Debug)]
pub struct Partition {
    pub index: i32,
    /// The preferred leader comes first.
    pub replicas: Vec<i32>,
    pub in_sync: Vec<i32>,
}

/// The new replicas of each partition that needs them. Data is copied only to brokers that are added, and the
/// preferred leader stays unless it is out of sync. `turn` varies the choice between equals from topic to topic.
pub fn replicas(partitions: &[Partition], factor: usize, brokers: &Brokers, turn: usize) -> Vec<(i32, Vec<i32>)> {
    let mut load = HashMap::<i32, usize>::new();
    partitions.iter().flat_map(|partition| &partition.replicas).for_each(|id| *load.entry(*id).or_default() += 1);
    let rack_mates = |replicas: &[i32], id: i32| {
        let rack = brokers.get(&id).and_then(Option::as_ref);
        let shares_it =
            |other: &&i32| **other != id && rack.is_some() && brokers.get(other).and_then(Option::as_ref) == rack;
        replicas.iter().filter(shares_it).count()
    };
    let mut moves = Vec::new();
    for (place, partition) in partitions.iter().enumerate().filter(|(_, each)| each.replicas.len() != factor) {
        let mut replicas = partition.replicas.clone();
        while replicas.len() < factor {
            let ring = brokers.keys().cycle().skip((turn + place + 1) % brokers.len().max(1)).take(brokers.len());
            let free = ring.copied().filter(|id| !replicas.contains(id));
            let Some(id) = free.min_by_key(|id| (rack_mates(&replicas, *id), load.get(id).copied())) else { break };
            *load.entry(id).or_default() += 1;
            replicas.push(id);
        }
        while replicas.len() > factor {
            let dispensable = |place: &usize| {
                let id = replicas[*place];
                (!partition.in_sync.contains(&id), *place > 0, rack_mates(&replicas, id), load.get(&id).copied())
            };
            let Some(place) = (0..replicas.len()).max_by_key(dispensable) else { break };
            load.entry(replicas.remove(place)).and_modify(|count| *count -= 1);
        }
        moves.push((partition.index, replicas));
    }
    moves
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn replicas_spread_over_racks_and_brokers_and_leaders_stay(
            racks in 1..4_i32, per_rack in 1..4_i32, rounds in 1..4_i32,
            before in 1..5_i32, after in 1..5_usize, turn in 0..9_usize,
        ) {
            let count = racks * per_rack;
            prop_assume!(before <= count && after <= count as usize && before as usize != after);
            let brokers: Brokers = (0..count).map(|id| (id, Some((id % racks).to_string()))).collect();
            let partitions: Vec<_> = (0..count * rounds).map(|index| {
                let replicas: Vec<_> = (0..before).map(|n| (index + n) % count).collect();
                Partition { index, in_sync: replicas.clone(), replicas }
            }).collect();
            let moves = replicas(&partitions, after, &brokers, turn);
            prop_assert_eq!(moves.len(), partitions.len());
            for ((_, new), old) in moves.iter().zip(&partitions) {
                prop_assert_eq!(new[0], old.replicas[0]);
                prop_assert_eq!(BTreeSet::from_iter(new).len(), after);
                prop_assert_eq!(new.iter().filter(|id| old.replicas.contains(id)).count(), after.min(before as usize));
                prop_assert_eq!(BTreeSet::from_iter(new.iter().map(|id| id % racks)).len(), after.min(racks as usize));
            }
            let load = |id| moves.iter().filter(|(_, new)| new.contains(id)).count();
            let loads: Vec<_> = brokers.keys().map(load).collect();
            prop_assert!(loads.iter().all(|load| load.abs_diff(after * rounds as usize) <= 2), "{loads:?}");
        }
    }

    #[test]
    fn the_last_replica_in_sync_is_never_dropped() {
        let partition = Partition { index: 0, replicas: vec![1, 2, 3], in_sync: vec![3] };
        assert_eq!(replicas(&[partition], 1, &Brokers::from([(3, None)]), 0), [(0, vec![3])]);
    }
}
