use testbed::{
    gate::{Gate, Passage},
    kafka::{ADMIN_PASSWORD, Kafka, USER_PASSWORD},
    process::free_port,
};

use crate::support::*;

const PROVIDER: &str = "KafkaProvider";

fn provide(team: &Team, port: u16, more: Value) {
    team.apply_all(&[with(
        providers::kafka("default", port),
        json!({"spec": with(json!({"driftInterval": "1s"}), more)}),
    )]);
}

fn sasl(mechanism: &str, username: &str, key: &str) -> Value {
    json!({"mechanism": mechanism, "username": username, "passwordSecretRef": {"name": "kafka", "key": key}})
}

fn store_passwords(team: &Team, admin: &str) {
    let ca = kafka().authority.certificate();
    team.apply_all(&[providers::secret(
        "kafka",
        json!({"admin": admin, "user": USER_PASSWORD, "name": "admin\n", "ca.crt": ca}),
    )]);
}

#[test]
fn every_way_of_connecting_works_and_every_slip_is_named() {
    let (team, ports) = (Team::on(Bed::own(), "kafka-logins"), kafka().ports);
    let identity = kafka().authority.issue("admin").unwrap();
    team.apply_all(&[providers::secret("client", json!({"tls.crt": identity.certificate, "tls.key": identity.key}))]);
    store_passwords(&team, &format!("{ADMIN_PASSWORD}\r\n"));
    let tls = json!({"enabled": true, "caSecretRef": {"name": "kafka", "key": "ca.crt"}});
    let name_in_secret = json!({"username": null, "usernameSecretRef": {"name": "kafka", "key": "name"}});
    let ways = [
        (ports.sasl, json!({"sasl": sasl("PLAIN", "admin", "admin")})),
        (ports.sasl, json!({"sasl": with(sasl("SCRAM-SHA-256", "", "admin"), name_in_secret)})),
        (ports.sasl_tls, json!({"sasl": sasl("SCRAM-SHA-512", "admin", "admin"), "tls": tls})),
        (ports.mutual_tls, json!({"tls": with(tls.clone(), json!({"clientCertSecretRef": {"name": "client"}}))})),
    ];
    for (n, (port, spec)) in ways.into_iter().enumerate() {
        provide(&team, port, spec);
        assert_eq!(team.wait(PROVIDER, "default", "InSync")["status"]["clusterId"], kafka().cluster_id);
        team.reach(ACL, &format!("way-{n}"), acl("logins", &n.to_string()), "InSync");
    }
    assert_eq!(kafka().acls().unwrap().iter().filter(|acl| acl.contains("User:logins")).count(), 4);

    for (port, spec, reason, words) in [
        (ports.mutual_tls, json!({}), "Retrying", "TLS"),
        (ports.mutual_tls, json!({"tls": {"enabled": true}}), "Retrying", "certificate"),
        (ports.sasl, json!({}), "Retrying", "SASL"),
        (ports.plaintext, json!({"sasl": sasl("PLAIN", "admin", "admin")}), "PermissionDenied", "does not take PLAIN"),
        (ports.sasl, json!({"sasl": sasl("PLAIN", "admin", "typo")}), "DependencyMissing", "has no key typo"),
        (team.cpln.port, json!({}), "Retrying", "HTTP"),
    ] {
        provide(&team, port, spec);
        team.wait_saying(PROVIDER, "default", reason, words);
    }

    store_passwords(&team, "a-wrong-password");
    provide(&team, ports.sasl, json!({"sasl": sasl("SCRAM-SHA-512", "admin", "admin")}));
    team.wait_saying(PROVIDER, "default", "PermissionDenied", "Authentication failed");
    team.reach(ACL, "waiting", acl("logins", "waiting"), "ProviderNotReady");
    team.wait(ACL, "way-0", "InSync");
    store_passwords(&team, ADMIN_PASSWORD);
    team.wait(ACL, "waiting", "InSync");

    provide(&team, ports.sasl, json!({"sasl": sasl("PLAIN", "checkout", "user")}));
    team.wait_saying(ACL, "way-0", "PermissionDenied", "Describe the Cluster");
    [ADMIN_PASSWORD, USER_PASSWORD, "a-wrong-password"].iter().for_each(|password| team.assert_hidden(password));
}

#[test]
fn it_reconnects_after_session_expiry_idle_close_failover_and_a_broker_restart() {
    let broker = Kafka::start(&["connections.max.idle.ms=3000", "connections.max.reauth.ms=6000"]).unwrap();
    let team = Team::on(Bed::own(), "kafka-reconnects");
    team.apply_all(&[providers::secret("kafka", json!({"admin": ADMIN_PASSWORD}))]);
    let gates = [(); 2].map(|()| Gate::to(broker.ports.sasl).unwrap());
    let servers = [free_port().unwrap(), gates[0].port, gates[1].port].map(|port| format!("127.0.0.1:{port}"));
    let connections = || gates.iter().map(Gate::connections_made).sum::<usize>();
    // A check each second keeps the connection busy until its login expires; one every four lets it go idle.
    for interval in ["1s", "4s"] {
        let login = sasl("SCRAM-SHA-256", "admin", "admin");
        provide(&team, 0, json!({"bootstrapServers": servers, "sasl": login, "driftInterval": interval}));
        team.wait(PROVIDER, "default", "InSync");
        let before = connections();
        team.until("a new connection", || connections() > before);
        team.reach(ACL, interval, acl("again", interval), "InSync");
    }
    for (n, gate) in gates.iter().enumerate() {
        gate.set(Passage::Shut);
        team.reach(ACL, &format!("failover-{n}"), acl("again", &n.to_string()), "InSync");
        gate.set(Passage::Open);
    }
    broker.stop();
    team.wait(PROVIDER, "default", "Retrying");
    team.reach(ACL, "restart", acl("again", "restart"), "ProviderNotReady");
    broker.restart().unwrap();
    team.wait(ACL, "restart", "InSync");
    assert_eq!(broker.acls().unwrap().len(), 5);
}

#[test]
fn a_provider_is_tied_to_one_cluster_and_bounds_its_tenants() {
    let unguarded = Kafka::start(&["authorizer.class.name="]).unwrap();
    let (team, gate) = (Team::on(Bed::own(), "kafka-ties"), Gate::to(kafka().ports.plaintext).unwrap());
    provide(&team, gate.port, json!({"access": [{"namespaces": [team.name], "resourcePrefixes": ["shop."]}]}));
    team.reach(ACL, "own", with(acl("ties", "shop."), json!({"patternType": "PREFIXED"})), "InSync");
    for other in [
        json!({"resourceName": "bank.orders"}),
        json!({"resourceName": "*"}),
        json!({"resourceName": "shop", "patternType": "Prefixed"}),
        json!({"resourceName": null, "resourceType": "cluster", "operations": ["Alter"]}),
        json!({"resourceType": "User", "operations": ["CreateTokens"]}),
    ] {
        team.reach(ACL, "other", with(acl("ties", "shop.x"), other), "NotPermitted");
    }
    assert_eq!(kafka().acls().unwrap().iter().filter(|acl| acl.contains("User:ties")).count(), 1);

    team.apply_all(&[providers::kafka("second", kafka().ports.plaintext)]);
    team.wait_saying(PROVIDER, "second", "DuplicateCluster", "default");

    gate.redirect(unguarded.ports.plaintext);
    team.wait_saying(PROVIDER, "default", "ClusterChanged", &unguarded.cluster_id);
    team.reach(ACL, "new", acl("ties", "shop.new"), "ProviderNotReady");
    team.edit(PROVIDER, "default", json!({"clusterId": unguarded.cluster_id}));
    team.wait_saying(ACL, "own", "Rejected", "no authorizer");
}

#[test]
fn a_port_that_announces_absurd_lengths_gives_a_clear_error_and_costs_no_memory() {
    use std::io::{Read, Write};

    let team = Team::on(Bed::own(), "kafka-garbage");
    let two_billion_items = [0, 0, 0, 10, 0, 0, 0, 1, 0, 0, 0x7f, 0xff, 0xff, 0xff];
    for (reply, words) in
        [(&[0x7f, 0xff, 0xff, 0xff][..], "over 1 MiB"), (&two_billion_items[..], "not in Kafka's format")]
    {
        let (listener, reply) = (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), reply.to_vec());
        provide(&team, listener.local_addr().unwrap().port(), json!({}));
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten().take(20) {
                let _ = client.write_all(&reply).and_then(|()| client.read_to_end(&mut Vec::new()));
            }
        });
        team.wait_saying(PROVIDER, "default", "Retrying", words);
    }
    let id = team.bed.operator().as_ref().unwrap().id().to_string();
    let resident =
        testbed::process::output(std::process::Command::new("ps").args(["-o", "rss=", "-p", &id]), "").unwrap();
    assert!(resident.trim().parse::<u32>().unwrap() < 128 << 10, "{resident} KiB");
}
