//! Each kind's own checks, and conflicts among objects.

use std::{collections::HashMap, sync::Arc};

use serde_json::{Value, json};

use super::{portable::Portable, world::Candidate};
use crate::{
    api::Reason,
    engine::{
        error::{Problem, Result},
        kind::{Claims, Kind, Provider, ProviderOf},
        kube::parse_spec,
        plan::{Intent, Object, ResolvedObject, not_ready},
    },
};

pub fn check<S: Claims>(kinds: &[Arc<dyn Kind<S>>], objects: &[Candidate]) -> Vec<(usize, Problem)>
where
    ProviderOf<S>: Portable,
{
    let providers = objects.iter().filter(|each| each.kind == ProviderOf::<S>::NAMES.kind);
    let providers: HashMap<_, _> = providers
        .filter_map(|each| Some((&each.document.metadata.name, Arc::new(parse_spec(&each.document.spec).ok()?))))
        .collect();
    let (mut problems, mut by_target) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for (index, Candidate { kind, document, .. }) in objects.iter().enumerate() {
        let Some(kind) = kinds.iter().find(|it| it.names().kind == *kind) else { continue };
        let mut object = Object::parse(kind, document.clone());
        // A suspended object would keep its faults to itself.
        object.common.suspend = false;
        let provider = providers.get(object.provider()).cloned().map(Ok);
        let provider = provider.unwrap_or_else(|| stand_in::<ProviderOf<S>>(object.provider(), &document.spec));
        let provider = provider.as_deref().map_err(|problem| not_ready::<ProviderOf<S>>(object.provider(), problem));
        match ResolvedObject::resolve(Arc::new(object), provider, None) {
            (_, ResolvedObject { intent: Intent::Blocked(problem) | Intent::Denied(problem), .. }) => {
                problems.push((index, problem))
            }
            (Some(target), object) => {
                let monopoly = object.declared().and_then(S::monopoly).map(|key| (key.parts(), key.clone()));
                by_target.entry(target).or_default().extend(monopoly.map(|(order, key)| (order, index, key, object)));
            }
            _ => {}
        }
    }
    for (target, mut monopolies) in by_target {
        monopolies.sort_by(|one, other| (&one.0, one.1).cmp(&(&other.0, other.1)));
        let mut names = HashMap::new();
        for (_, index, key, object) in &monopolies {
            let Some(name) = object.declared().and_then(S::collides_as) else { continue };
            let (other, rival) = *names.entry(name).or_insert((key, &object.id));
            if other != key {
                let message = format!("{key} and {other}, of {rival}, count as one name in {target}. Rename one.");
                problems.push((*index, Problem::new(Reason::Conflict, message)));
            }
        }
        let mut widest: Option<(_, ResolvedObject<S>)> = None;
        for (_, index, key, object) in monopolies {
            match widest.as_ref().filter(|(wide, _)| key.is_within(wide)) {
                Some((_, rival)) => {
                    let what: Vec<_> = key.parts().into_iter().filter(|part| !part.is_empty()).collect();
                    let message = format!(
                        "{} claims the same ({}), or more, in {target}. Only one object can hold it. Remove one of \
                         the two, or have them name different things.",
                        rival.id,
                        what.join(" ")
                    );
                    problems.push((index, Problem::new(Reason::Conflict, message)));
                }
                None => widest = Some((key, object)),
            }
        }
    }
    problems
}

fn stand_in<P: Portable>(name: &str, object: &Value) -> Result<Arc<P>> {
    let mut spec = P::stand_in(name, object);
    spec["access"] = json!([{"namespaceSelector": {}}]);
    parse_spec(&spec).map(Arc::new)
}
