//! `moorline plan` with the kubeconfigs that people have.

use std::{
    io::{Read, Write, copy},
    net::{Ipv4Addr, Shutdown, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use anyhow::ensure;

use crate::{
    cli::{Run, run},
    fault_support::*,
    support::*,
};

fn plan_with(team: &Team, no_proxy: &str, edit: impl FnOnce(&mut Value)) -> Run {
    let mut command = team.command();
    command.env("KUBECONFIG", edited_kubeconfig(&team.cluster().kubeconfig, edit));
    command.env("NO_PROXY", no_proxy);
    run(command, &["plan", "-f", "-"], team.manifest(MEMBER, "one", member("ann")).to_string())
}

/// Takes a SOCKS5 request with no login, and only for `port` on loopback.
fn accept_socks(client: &mut TcpStream, port: u16) -> anyhow::Result<()> {
    let mut read = |length: usize| {
        let mut bytes = vec![0; length];
        client.read_exact(&mut bytes).map(|()| bytes)
    };
    let greeting = read(2)?;
    ensure!(greeting[0] == 5 && read(greeting[1].into())?.contains(&0), "not SOCKS5 with no login");
    client.write_all(&[5, 0])?;
    let mut request = [0; 10];
    client.read_exact(&mut request)?;
    ensure!(request[..8] == [5, 1, 0, 1, 127, 0, 0, 1] && request[8..] == port.to_be_bytes(), "another address");
    Ok(client.write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0])?)
}

fn relay(mut client: TcpStream, port: u16, relayed: &AtomicUsize) -> anyhow::Result<()> {
    accept_socks(&mut client, port)?;
    let server = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    relayed.fetch_add(1, Ordering::SeqCst);
    thread::scope(|scope| {
        for (mut from, mut to) in [(&client, &server), (&server, &client)] {
            scope.spawn(move || {
                let _ = copy(&mut from, &mut to);
                to.shutdown(Shutdown::Both)
            });
        }
    });
    Ok(())
}

#[test]
fn a_plan_goes_through_a_socks5_proxy() {
    let team = connected_team(Bed::shared(), "plan-socks");
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let (address, port) = (listener.local_addr().unwrap(), team.cluster().port);
    let relayed = Arc::new(AtomicUsize::new(0));
    let counter = relayed.clone();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let counter = counter.clone();
            thread::spawn(move || relay(client, port, &counter));
        }
    });
    let proxy = json!(format!("socks5://{address}"));
    // NO_PROXY applies to a kubeconfig's proxy too.
    plan_with(&team, "", |config| config["clusters"][0]["cluster"]["proxy-url"] = proxy).exits(1).says(&["user:ann@"]);
    assert!(relayed.load(Ordering::SeqCst) > 0);
}

#[test]
fn a_plan_logs_in_with_an_oidc_token_that_has_not_expired() {
    let team = connected_team(Bed::shared(), "plan-oidc");
    let kubectl = |line: &str| team.cluster().kubectl(&Vec::from_iter(line.split(' ')), "").unwrap();
    kubectl("create serviceaccount person -n plan-oidc");
    kubectl("create clusterrolebinding plan-oidc --clusterrole=cluster-admin --serviceaccount=plan-oidc:person");
    // A ServiceAccount's token is a JWT with an expiry, as an id-token is.
    let token = team.cluster().service_account_token(team.name, "person").unwrap();
    let oidc = json!({"id-token": token, "client-id": "kubernetes", "idp-issuer-url": team.bed.outside.url()});
    let user = json!({"auth-provider": {"name": "oidc", "config": oidc}});
    plan_with(&team, "127.0.0.1", |config| config["users"][0]["user"] = user).exits(1).says(&["user:ann@"]);
}
