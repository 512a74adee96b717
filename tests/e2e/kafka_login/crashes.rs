//! The operator is held at each step of setting a password, and killed there.

use testbed::gate::Gate;

use super::*;

const ALTER_CREDENTIALS: i16 = 51;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Before {
    Storing,
    Sending,
    Publishing,
    Recording,
}

struct Stage {
    team: Team,
    gate: Gate,
}

impl Stage {
    /// A policy refuses the write that the namespace's label `hold` names, and counts on nothing else.
    fn new(name: &'static str) -> Self {
        let (team, gate) = (Team::on(Bed::idle(), name), Gate::to(kafka().ports.plaintext).unwrap());
        let policy = r#"
            apiVersion: admissionregistration.k8s.io/v1
            kind: ValidatingAdmissionPolicy
            metadata: {name: hold}
            spec:
              matchConstraints:
                resourceRules:
                  - {apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [secrets, kafkascramusers/status, configmaps]}
              variables:
                - {name: hold, expression: "namespaceObject.metadata.?labels.hold.orValue('')"}
              validations:
                - messageExpression: "'held before ' + variables.hold"
                  expression: >-
                    object.kind == 'ConfigMap' ? object.metadata.name != 'probe'
                    : object.kind == 'Secret' ? variables.hold != ('pendingPassword' in object.data ? 'Storing' : 'Publishing')
                    : variables.hold != 'Recording' || !object.status.?claimed.orValue([]).exists(key, key.contains('|secret|'))"#;
        let binding = "
            apiVersion: admissionregistration.k8s.io/v1
            kind: ValidatingAdmissionPolicyBinding
            metadata: {name: hold}
            spec: {policyName: hold, validationActions: [Deny]}";
        let provider = providers::with_clients(providers::kafka("default", gate.port), kafka());
        team.apply_all(&[yaml(policy), yaml(binding), provider]);
        team.bed.start(&[]);
        Self { team, gate }
    }

    fn hold(&self, step: Option<Before>) {
        let (team, word) = (&self.team, step.map_or("Nothing".into(), |step| format!("{step:?}")));
        self.gate.drop_kafka_requests((step == Some(Before::Sending)).then_some(ALTER_CREDENTIALS));
        let (namespace, label) = (format!("/api/v1/namespaces/{}", team.name), json!({"labels": {"hold": word}}));
        team.cluster().request(Method::PATCH, &namespace, Some(&json!({"metadata": label}))).unwrap();
        team.until("the policy to apply", || {
            let probe = json!({"metadata": {"name": "probe"}});
            let answer =
                team.cluster().request(Method::POST, &format!("{namespace}/configmaps?dryRun=All"), Some(&probe));
            answer.is_err_and(|error| error.to_string().contains(&format!("held before {word}")))
        });
    }

    /// Returns the Secret as the killed operator left it.
    fn kill(&self, step: Before, begin: impl FnOnce()) -> BTreeMap<String, String> {
        let attempts = || self.gate.dropped_requests() + self.team.bed.log().matches("held before").count();
        self.hold(Some(step));
        let (before, old) = (attempts(), self.team.texts().remove("password"));
        begin();
        self.team.until(&format!("the operator to stop before {step:?}"), || {
            // The policy also refuses a status that records the old password, which may come before the work begins.
            attempts() > before && (step != Before::Recording || self.team.texts().remove("password") != old)
        });
        self.team.bed.kill();
        let texts = self.team.texts();
        assert_eq!(texts.contains_key("pendingPassword"), matches!(step, Before::Sending | Before::Publishing));
        texts
    }

    /// The next operator finishes the work, with the password that was pending if there was one.
    fn recover(&self, left: &BTreeMap<String, String>, is_done: impl Fn(&BTreeMap<String, String>) -> bool) {
        self.hold(None);
        let leases = "/apis/coordination.k8s.io/v1/namespaces/moorline-system/leases";
        self.team.cluster().request(Method::DELETE, leases, None).unwrap();
        self.team.bed.start(&[]);
        self.team.until("the work to be finished", || {
            let (texts, status) = (self.team.texts(), &self.team.get(USER, LOGIN)["status"]);
            let is_ready = status["conditions"][0]["reason"] == "InSync";
            is_ready && texts.contains_key("password") && !texts.contains_key("pendingPassword") && is_done(&texts)
        });
        let texts = self.team.texts();
        assert!(self.team.logs_in(&texts, "password"));
        assert!(left.get("pendingPassword").is_none_or(|pending| *pending == texts["password"]));
    }
}

const STEPS: [Before; 4] = [Before::Storing, Before::Sending, Before::Publishing, Before::Recording];

/// The key that has the working password after a kill during a hard cut.
fn working_key(step: Before) -> &'static str {
    if step == Before::Publishing { "pendingPassword" } else { "password" }
}

#[test]
fn a_kill_at_any_step_of_a_creation_leaves_no_credential_whose_password_is_lost() {
    let stage = Stage::new("crash-creation");
    let team = &stage.team;
    for step in STEPS {
        let left = stage.kill(step, || team.apply(USER, LOGIN, team.generated(json!({}))));
        match step {
            Before::Storing | Before::Sending => assert_lacks(&team.credentials(), "SCRAM"),
            Before::Publishing | Before::Recording => assert!(team.logs_in(&left, working_key(step)), "{step:?}"),
        }
        stage.recover(&left, |_| true);
        team.delete(USER, LOGIN);
    }
}

#[test]
fn a_kill_at_any_step_of_a_hard_cut_leaves_the_working_password_in_the_secret() {
    let stage = Stage::new("crash-cut");
    let team = &stage.team;
    team.reach(USER, LOGIN, team.generated(json!({})), "InSync");
    for step in STEPS {
        let old = team.texts();
        let left = stage.kill(step, || team.ask_for_rotation(&format!("{step:?}")));
        assert!(team.logs_in(&left, working_key(step)), "{step:?}");
        stage.recover(&left, |new| new["password"] != old["password"]);
        assert!(!team.logs_in(&old, "password"), "{step:?}");
    }
}

#[test]
fn a_kill_at_any_step_of_a_rotation_with_an_overlap_cuts_no_application_off() {
    let stage = Stage::new("crash-overlap");
    let team = &stage.team;
    team.reach(USER, LOGIN, team.generated(json!({"rotation": {"every": "720h", "overlap": "1h"}})), "InSync");
    for step in STEPS {
        let old = team.texts();
        let left = stage.kill(step, || team.edit(USER, LOGIN, json!({"rotation": {"every": "6s", "overlap": "5s"}})));
        assert!(team.logs_in(&left, "password") && team.logs_in(&old, "password"), "{step:?}");
        team.edit(USER, LOGIN, json!({"rotation": {"every": "720h", "overlap": "1h"}}));
        // A rotation that had stored nothing is simply no longer due.
        stage.recover(&left, |new| step == Before::Storing || new["mechanism"] != old["mechanism"]);
        assert!(team.logs_in(&old, "password"), "{step:?}");
        team.edit(USER, LOGIN, json!({"rotation": {"overlap": "1s"}}));
        team.until("the overlap to end", || {
            team.wait(USER, LOGIN, "InSync")["status"]["remote"]["overlapEndsAt"].is_null()
        });
    }
}
