//! The Helm chart and the plain manifests, on real API servers. No pod runs, since there is no kubelet.

use std::{fs, net::TcpListener, process::Command};

use crate::support::{chart::*, *};

const ACCOUNT: &str = "system:serviceaccount:settle:settle";

fn pod_template(kube: &Cluster) -> Value {
    let template = kube.kubectl(&["get", "deployment/settle", "-n", "settle", "-o", "jsonpath={.spec.template}"]);
    serde_json::from_str(&template).unwrap()
}

/// What the API server says against a Pod of this template in the namespace `settle`.
fn pod_refusal(kube: &Cluster, template: &Value) -> String {
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "p-"}, "spec": template["spec"]});
    let file = TempFile::holding(pod.to_string());
    String::from_utf8(kube.try_kubectl(&["create", "-n", "settle", "-f", file.path()]).stderr).unwrap()
}

#[test]
fn helm_installs_upgrades_and_uninstalls_and_the_objects_survive() {
    let kube = Cluster::private("apps", false);
    install(&kube, "settle", &[]);
    kube.apply(&manifest(Bucket, "logs", json!({}))).unwrap();
    let bucket = kube.get(Bucket, "logs").unwrap();
    let rights = [("watch buckets -A", "yes"), ("get secrets -n settle", "no"), ("list secrets -A", "no")];
    assert_rights(&kube, ACCOUNT, &rights);

    // The same release name in another namespace: Helm refuses any object that the first one owns.
    install(&kube, "second", &["--set", "crds.install=false,namespaces={apps,default}"]);
    succeed(&kube, &["uninstall", "settle", "-n", "second"]);

    let folder = tempfile::tempdir().unwrap();
    let next = folder.path().join("settle");
    assert!(Command::new("cp").arg("-r").arg(CHART).arg(&next).status().unwrap().success());
    let file = next.join("files/crds/buckets.yaml");
    let mut crd = manifests(&fs::read_to_string(&file).unwrap()).remove(0);
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["novelty"] =
        json!({"type": "string", "description": "{{ not a template }}"});
    fs::write(&file, crd.to_string()).unwrap();
    let novel = manifest(Bucket, "novel", json!({"novelty": "yes"}));
    assert!(kube.apply(&novel).unwrap_err().contains("novelty"));
    succeed(&kube, &["upgrade", "settle", next.to_str().unwrap(), "-n", "settle", "--reset-then-reuse-values"]);
    eventually(|| kube.apply(&novel));

    succeed(&kube, &["uninstall", "settle", "-n", "settle"]);
    assert_eq!(kube.kubectl(&["get", "deploy,sa,clusterrole", "-A", "-oname", "-lapp.kubernetes.io/name=settle"]), "");
    let deleted = kube.kubectl(&["get", "crd", "-o", "jsonpath={range .items[*]}[{.metadata.deletionTimestamp}]{end}"]);
    assert_eq!(deleted, "[]".repeat(Kind::ALL.len()));
    install(&kube, "settle", &[]);
    assert_eq!(kube.get(Bucket, "logs").unwrap(), bucket);
}

#[test]
fn the_deployments_own_arguments_and_environment_run_the_audit_trail_with_namespaced_rights() {
    let s = Scenario::with(World::new(), Cluster::private("apps", false));
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let values = format!(
        "namespaces={{apps}},aws.region={REGION},aws.credentialsSecret=aws,listen.host=127.0.0.1,listen.port={port},\
         propagationWindow=6s,defaultTags.cost=a b,allowAdoption=true,rbac.namespaced=true,networkPolicy.enabled=true,\
         requireBaselines={{apps}},eventQueue={}",
        s.aws.queue()
    );
    install(&s.kube, "settle", &["--set", &values]);
    assert_rights(
        &s.kube,
        ACCOUNT,
        &[
            ("patch buckets --subresource=status -n apps", "yes"),
            ("update leases/settle -n settle", "yes"),
            ("watch awsaccounts -A", "yes"),
            ("create events.events.k8s.io -n default", "yes"),
            ("update leases/other -n settle", "no"),
            ("list buckets -n default", "no"),
            ("get configmaps -n settle", "no"),
            ("get secrets -n apps", "no"),
            ("delete buckets -n apps", "no"),
            ("patch awsaccounts -A", "no"),
        ],
    );

    let template = pod_template(&s.kube);
    let container = &template["spec"]["containers"][0];
    assert_eq!(container["envFrom"], json!([{"secretRef": {"name": "aws"}}]));
    let mut command = Controller::binary();
    command
        .args(list(&container["args"]).iter().map(text))
        .envs(list(&container["env"]).iter().map(|variable| (text(&variable["name"]), text(&variable["value"]))))
        // What surrounds a pod: the Secret's keys, its ServiceAccount's token, and AWS.
        .envs(s.aws.credentials("delegate"))
        .env("KUBECONFIG", s.kube.kubeconfig_of("settle", &text(&template["spec"]["serviceAccountName"])))
        .env("AWS_ENDPOINT_URL", sandbox_url());
    let controller = Controller::start(command);
    assert_eq!(container["ports"][0], json!({"name": "metrics", "containerPort": port, "protocol": "TCP"}));
    for probe in ["livenessProbe", "readinessProbe"].map(|probe| &container[probe]["httpGet"]) {
        assert_eq!(probe["port"], "metrics");
        let url = format!("http://127.0.0.1:{port}{}", text(&probe["path"]));
        ureq::get(url).config().proxy(None).build().call().unwrap();
    }

    let objects = manifests(AUDIT_TRAIL);
    s.apply_all(&objects);
    assert!(s.held_up(Bucket, "audit-logs", "WaitingForReference").contains("Baseline \"apps\""));
    let baseline = json!({"mode": "Enforce", "namespaceSelector": {}, "enforced": {"tags": {"tier": "app"}}});
    s.apply(Baseline, "apps", baseline);
    s.all_ready(&objects);
    wait_until("the queue is read", || s.aws.calls_after(0).iter().any(|call| call.service == "sqs"));
    let (trail, bucket) = (s.ready(OrgTrail, "org-cloudtrail"), text(&s.aws.state()["buckets"][0]["name"]));
    let call = |service, operation, params| s.aws.try_call("delegate", REGION, service, operation, params).unwrap();
    assert_eq!(call("cloudtrail", "GetTrailStatus", json!({"Name": trail["arn"]}))["IsLogging"], true);
    let tags = list(&call("s3", "GetBucketTagging", json!({"Bucket": bucket}))["TagSet"]);
    for (key, value) in [("settle.dev/owner", "prod/apps/audit-logs"), ("cost", "a b"), ("tier", "app")] {
        assert!(tags.contains(&json!({"Key": key, "Value": value})), "{tags:?}");
    }
    assert_ne!(s.kube.kubectl(&["get", "lease/settle", "-n", "settle", "-o", "jsonpath={.spec.holderIdentity}"]), "");
    wait_until("an event is created", || !s.kube.events().is_empty());

    // The check at the end of every scenario notices a missing right.
    let remove_status_rule = r#"[{"op": "remove", "path": "/rules/1"}]"#;
    s.kube.kubectl(&["patch", "role/settle:settle:settle:objects", "--type=json", "-p", remove_status_rule]);
    assert_rights(&s.kube, ACCOUNT, &[("patch buckets --subresource=status", "no")]);
    s.apply(Bucket, "refused", json!({}));
    let refusal = "patch buckets.aws.settle.dev --subresource=status --namespace=apps";
    wait_until("the refusal is noticed", || controller.forbidden().iter().any(|found| found == refusal));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(controller))).is_err());
}

#[test]
fn the_plain_manifests_give_a_restricted_pod_and_roles_that_extend_view_and_edit() {
    let kube = Cluster::private("settle", false);
    kube.kubectl(&["apply", "--server-side", "-k", concat!(env!("CARGO_MANIFEST_DIR"), "/deploy")]);
    kube.kubectl(&["wait", "--for=condition=Established", "crd", "--all"]);

    let mut template = pod_template(&kube);
    assert_eq!(pod_refusal(&kube, &template), "");
    let name = text(&template["spec"]["containers"][0]["env"][0]["value"]);
    let refused = Controller::binary().arg("run").env("SETTLE_CLUSTER_NAME", name).output().unwrap();
    assert!(String::from_utf8(refused.stderr).unwrap().contains("invalid value 'CHANGE_ME' for '--cluster-name"));
    template["spec"]["containers"][0]["securityContext"].take();
    assert!(pod_refusal(&kube, &template).contains("violates PodSecurity \"restricted"));

    // Bound in the whole cluster, which is the most that these roles can give.
    for role in ["view", "edit", "admin"] {
        kube.kubectl(&["create", "clusterrolebinding", role, "--clusterrole", role, "--user", role]);
    }
    assert_rights(&kube, "view", &[("list orgtrails", "yes"), ("list awsaccounts", "yes"), ("create buckets", "no")]);
    for user in ["edit", "admin"] {
        let rights = [
            ("create kmskeys", "yes"),
            ("get bucketpolicies", "yes"),
            ("patch buckets --subresource=status", "no"),
            ("update buckets --subresource=status", "no"),
            ("create awsaccounts", "no"),
            ("patch awsaccounts", "no"),
            ("list baselines", "yes"),
            ("create baselines", "no"),
            ("patch baselines", "no"),
            ("delete baselines", "no"),
        ];
        assert_rights(&kube, user, &rights);
    }

    // The documented way from the plain manifests to the chart.
    install(&kube, "settle", &["--take-ownership", "--force-conflicts"]);
    assert_eq!(pod_template(&kube)["spec"]["containers"][0]["env"][0]["value"], "prod");
}

#[test]
fn bad_values_are_refused_with_a_reason() {
    for (values, reason) in [
        ("replicas=1", "two clusters with one name act as one owner"),
        ("clusterName=Prod", "/clusterName"),
        ("clusterName=prod,replica=1", "'replica' not allowed"),
        ("clusterName=prod,aws.regoin=eu-west-1", "'regoin' not allowed"),
        ("clusterName=prod,resync=soon", "/resync"),
        ("clusterName=prod,aws.credentialsSecret=aws,aws.roleArn=arn:aws:iam::111122223333:role/settle", "not both"),
        ("clusterName=prod,podDisruptionBudget.minAvailable=1,podDisruptionBudget.maxUnavailable=0", "not both"),
        ("clusterName=prod,serviceAccount.create=false,aws.roleArn=arn:aws:iam::111122223333:role/s", "your own"),
    ] {
        let output = helm(None, &["template", "settle", CHART, "--set", values]);
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && said.contains(reason), "{values}: {said}");
    }
}

#[test]
fn the_rendered_crds_are_the_binarys() {
    let specs = |crds: Vec<Value>| {
        let mut specs: Vec<_> = crds.into_iter().map(|crd| crd["spec"].clone()).collect();
        specs.sort_by_key(|spec| text(&spec["names"]["kind"]));
        specs
    };
    let rendered = render(&["settle", CHART, "--set=clusterName=prod", "--show-only=templates/crds.yaml"]);
    let printed = manifests(&String::from_utf8(Controller::binary().arg("crds").output().unwrap().stdout).unwrap());
    assert!(specs(rendered) == specs(printed));
}

#[test]
fn optional_objects_render_only_when_asked_for() {
    let with = |values| render(&["settle", CHART, "--set=clusterName=prod,crds.install=false", "--set", values]);
    let find = |objects: &[Value], kind: &str| objects.iter().find(|object| object["kind"] == kind).cloned();
    let least = with("replicas=1");
    let most = with(
        "serviceMonitor.enabled=true,serviceMonitor.labels.release=prometheus,prometheusRule.enabled=true,\
         dashboard.enabled=true,networkPolicy.enabled=true,aws.roleArn=arn:aws:iam::111122223333:role/settle",
    );
    let [monitor, rule, dashboard, policy, budget] =
        ["ServiceMonitor", "PrometheusRule", "ConfigMap", "NetworkPolicy", "PodDisruptionBudget"].map(|kind| {
            assert_eq!(find(&least, kind), None);
            find(&most, kind).unwrap()
        });
    let file = |name| fs::read_to_string(format!("{CHART}/files/{name}")).unwrap();
    assert_eq!(rule["spec"], manifests(&file("alerts.yaml"))[0]);
    assert_eq!(text(&dashboard["data"]["settle.json"]).trim(), file("dashboard.json").trim());

    let [service, deployment, account] =
        ["Service", "Deployment", "ServiceAccount"].map(|kind| find(&most, kind).unwrap());
    let (endpoint, pods) = (&monitor["spec"]["endpoints"][0], &deployment["spec"]["selector"]);
    assert_eq!((&endpoint["port"], &endpoint["honorLabels"]), (&service["spec"]["ports"][0]["name"], &json!(true)));
    assert_eq!(monitor["metadata"]["labels"]["release"], "prometheus");
    for (label, value) in monitor["spec"]["selector"]["matchLabels"].as_object().unwrap() {
        assert_eq!(&service["metadata"]["labels"][label], value);
    }
    assert_eq!((&policy["spec"]["podSelector"], &budget["spec"]["selector"]), (pods, pods));
    assert_eq!(
        account["metadata"]["annotations"]["eks.amazonaws.com/role-arn"],
        "arn:aws:iam::111122223333:role/settle"
    );
}
