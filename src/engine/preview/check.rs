//! Each kind's own checks, and conflicts among objects.

use std::{collections::HashMap, sync::Arc};

use serde_json::{Value, json};

use super::{Candidate, Portable};
use crate::{
    api::Reason,
    engine::{
        Problem, Provider,
        claimant::{Claimant, Intent},
        contract::ProviderOf,
        object::parse_spec,
        plan::Model,
        pool::Feed,
    },
};

pub fn check<M: Model>(feeds: &[Feed<M>], objects: &[Candidate]) -> Vec<(usize, Problem)>
where
    ProviderOf<M>: Portable,
{
    let providers = objects.iter().filter(|each| each.kind == ProviderOf::<M>::NAMES.kind);
    let providers: HashMap<_, _> = providers
        .filter_map(|each| Some((&each.document.metadata.name, Arc::new(parse_spec(&each.document.spec).ok()?))))
        .collect();
    let (mut problems, mut by_target) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for (place, Candidate { kind, document, .. }) in objects.iter().enumerate() {
        let Some(feed) = feeds.iter().find(|feed| feed.names.kind == *kind) else { continue };
        let Ok(mut object) = (feed.parse)(document.clone()) else { continue };
        // A suspended object would keep its faults to itself.
        object.common.suspend = false;
        let provider = providers.get(object.provider()).cloned().map(Ok);
        let provider = provider.unwrap_or_else(|| stand_in::<ProviderOf<M>>(object.provider(), &document.spec));
        match Claimant::resolve(Arc::new(object), Some(&provider), None) {
            (_, Claimant { intent: Intent::Hold(problem) | Intent::Barred(problem), .. }) => {
                problems.push((place, problem))
            }
            (Some(target), claimant) => {
                let monopoly = claimant.declared().and_then(M::monopoly).map(|key| (key.parts(), key.clone()));
                by_target.entry(target).or_default().extend(monopoly.map(|(order, key)| (order, place, key, claimant)));
            }
            _ => {}
        }
    }
    for (target, mut monopolies) in by_target {
        monopolies.sort_by(|one, other| (&one.0, one.1).cmp(&(&other.0, other.1)));
        let mut widest: Option<(_, Claimant<M>)> = None;
        for (_, place, key, claimant) in monopolies {
            match widest.as_ref().filter(|(wide, _)| key.is_within(wide)) {
                Some((_, rival)) => {
                    let message = format!(
                        "{} claims the same, or more, in {target}. Only one of them can hold it.",
                        rival.object.id
                    );
                    problems.push((place, Problem::new(Reason::Conflict, message)));
                }
                None => widest = Some((key, claimant)),
            }
        }
    }
    problems
}

fn stand_in<P: Portable>(name: &str, object: &Value) -> crate::engine::Result<Arc<P>> {
    let mut spec = P::stand_in(name, object);
    spec["access"] = json!([{"namespaceSelector": {}}]);
    parse_spec(&spec).map(Arc::new)
}
