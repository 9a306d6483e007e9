"""The control API, with which tests make worlds, set faults and read the truth."""

import json
import re
import secrets
from collections.abc import Callable

from sandbox import schema
from sandbox.aws import pod_identity, snapshot
from sandbox.aws.calls import Caller, CallLog, partition_of
from sandbox.aws.event_queue import Queue
from sandbox.aws.faults import ACCOUNTS, Fault
from sandbox.aws.gateway import SERVICES
from sandbox.aws.kms import replicas
from sandbox.aws.policy.evaluate import Access, allows, denies
from sandbox.aws.state import KeyRing
from sandbox.aws.world import Cloud, Role, World
from sandbox.backstage import Backstage
from sandbox.cluster import ClusterError, Clusters
from sandbox.schema import BadRequest, NotFound
from sandbox.wire import Json, Request, Response, json_response

PREFIX = "/_sandbox"

_ACCOUNT = schema.one_of(ACCOUNTS)
_REGION = schema.Kind(
    "a region", lambda v: isinstance(v, str) and bool(re.fullmatch(r"[a-z]+(-[a-z]+)+-\d", v))
)


class Control:
    def __init__(self, cloud: Cloud, backstage: Backstage, clusters: Clusters, tls: Json) -> None:
        self._cloud = cloud
        self._backstage = backstage
        self._clusters = clusters
        self._tls = tls

    def answer(self, request: Request) -> Response:
        try:
            answer = self._route(request)
            return answer if isinstance(answer, Response) else json_response(answer or {})
        except BadRequest as error:
            return json_response({"message": str(error)}, 400)
        except NotFound as error:
            return json_response({"message": str(error)}, 404)
        except ClusterError as error:
            return json_response({"message": str(error)}, 500)

    def _route(self, request: Request) -> Json | Response | None:
        path, body = request.path.removeprefix(PREFIX).strip("/").split("/"), _body(request)
        schema.check(request.query, {"after": schema.TEXT} if path[-1] == "calls" else {})
        match [request.method, *path]:
            case ["POST", "worlds"]:
                schema.check(body, {"snapshot": schema.OBJECT})
                with self._cloud.lock:
                    return _create_world(self._cloud, body.get("snapshot"))
            case ["POST", "worlds", world_id, "call"]:
                return self._call(self._world(world_id), body)
            case ["GET", "worlds", world_id, "credentials", account] if account in ACCOUNTS:
                with self._cloud.lock:
                    world = self._world(world_id)
                    return pod_identity.answer(world, world.accounts[account])
            case ["POST", "evaluate"]:
                return _evaluate(body)
            case ["GET", "tls"]:
                return self._tls
            case [method, "worlds", world_id, *rest]:
                with self._cloud.lock:
                    return _route_world(self._world(world_id), [method, *rest], body, request)
            case ["GET", "cluster"]:
                return {"kubeconfig": str(self._clusters.shared().kubeconfig)}
            case ["POST", "cluster", "etcd"]:
                members = {"key": schema.TEXT, "object": schema.OBJECT}
                schema.check(body, members, members)
                self._clusters.shared().store(body["key"], body["object"])
            case ["POST", "clusters"]:
                schema.check(body, {"crds": schema.FLAG})
                cluster = self._clusters.create(crds=body.get("crds", True))
                return {"id": cluster.id, "kubeconfig": str(cluster.kubeconfig)}
            case ["POST", "clusters", cluster_id, "stop" | "start" | "backup" | "restore" as verb]:
                schema.check(body, {})
                cluster = self._clusters.get(cluster_id)
                switch: dict[str, Callable[[], None]] = {
                    "stop": cluster.stop_api_server,
                    "start": cluster.start_api_server,
                    "backup": cluster.back_up,
                    "restore": cluster.restore,
                }
                switch[verb]()
            case ["DELETE", "clusters", cluster_id]:
                self._clusters.delete(cluster_id)
            case _:
                raise _no_route(request)
        return None

    def _world(self, world_id: str) -> World:
        if world_id not in self._cloud.worlds:
            raise NotFound(f"no world {world_id}")
        return self._cloud.worlds[world_id]

    def _call(self, world: World, body: Json) -> Json:
        members = {
            "account": _ACCOUNT,
            "region": _REGION,
            "service": schema.one_of(SERVICES),
            "operation": schema.TEXT,
            "params": schema.OBJECT,
        }
        schema.check(body, members, ["account", "region", "service", "operation"])
        service, operation = body["service"], body["operation"]
        if operation not in SERVICES[service].operations:
            raise BadRequest(f"the sandbox does not model {service}:{operation}")
        key = world.backstage_keys[body["account"]]
        return self._backstage.call(key, body["region"], service, operation, body.get("params", {}))


def _body(request: Request) -> Json:
    try:
        body = json.loads(request.body or b"null")
    except ValueError as error:
        raise BadRequest(f"the body is not JSON: {error}") from None
    if not isinstance(body, dict | None):
        raise BadRequest("the body must be a JSON object")
    return body or {}


def _no_route(request: Request) -> NotFound:
    return NotFound(f"the control API has no {request.method} {request.path}")


def _route_world(world: World, route: list[str], body: Json, request: Request) -> Json | None:
    match route:
        case ["PUT", "weather"]:
            world.weather.merge(body)
            return world.weather.describe()
        case ["POST", "faults"]:
            operations = {name: service.operations for name, service in SERVICES.items()}
            return {"id": world.faults.add(Fault(body, operations))}
        case ["DELETE", "faults"]:
            world.faults.clear()
        case ["DELETE", "faults", fault_id]:
            world.faults.remove(fault_id)
        case ["GET", "calls"]:
            after = request.query.get("after", "0")
            if not after.isdecimal():
                raise BadRequest(f"after must be a whole number, not {after!r}")
            return {"calls": world.log.after(int(after))}
        case ["DELETE", "calls"]:
            taken, world.log = world.log, CallLog()
            return {"calls": taken.after(0)}
        case ["PUT", "queue"]:
            url = f"https://sqs.eu-west-1.amazonaws.com/{world.accounts['delegate'].id}/settle"
            world.queue = world.queue or Queue(url, world.cloud.lock)
            return {"url": url}
        case ["GET", "queue"] if world.queue:
            return {"messages": len(world.queue.messages)}
        case ["POST", "queue", "messages"] if world.queue:
            schema.check(body, {"bodies": schema.TEXTS}, ["bodies"])
            for message in body["bodies"]:
                world.queue.send(message)
        case ["GET", "state"]:
            return _inventory(world)
        case ["GET", "replications"]:
            return {"replications": world.replications}
        case ["GET", "snapshot"]:
            return snapshot.take(world)
        case ["POST", "roles"]:
            return _create_role(world, body)
        case ["PUT", "accounts", account] if account in ACCOUNTS:
            schema.check(body, {"disabledRegions": schema.list_of(_REGION)}, ["disabledRegions"])
            world.disabled_regions[account] = body["disabledRegions"]
        case ["PUT", "keys", key_id, *region]:
            _set_key_state(world, _ring_of(world, key_id, region), key_id, body)
        case ["POST", "keys", key_id, region, "promote"]:
            days = _ring_of(world, key_id, []).rotation_days
            if key_id in days:
                _ring_of(world, key_id, [region]).rotation_days[key_id] = days.pop(key_id)
            keys = [ring.keys[key_id] for ring in world.key_rings.values() if key_id in ring.keys]
            replicas.promote(keys, region)
        case ["DELETE", "keys", key_id, *region]:
            _destroy_key(world, _ring_of(world, key_id, region), key_id)
        case _:
            raise _no_route(request)
    return None


def _evaluate(body: Json) -> Json:
    members = {
        "policy": schema.TEXT,
        "principals": schema.list_of(schema.TEXT),
        "action": schema.TEXT,
        "resource": schema.TEXT,
        "context": schema.OBJECT,
    }
    schema.check(body, members, members)
    access = Access(body["principals"], body["action"], body["resource"], body["context"])
    if denies(body["policy"], access):
        return {"decision": "explicitDeny"}
    return {"decision": "allowed" if allows(body["policy"], access) else "implicitDeny"}


def _create_world(cloud: Cloud, saved: Json | None) -> Json:
    world = snapshot.restore(cloud, saved) if saved else World(cloud)
    accounts = {
        name: {
            "id": account.id,
            "accessKeyId": world.issue_key(Caller(account)),
            "secretAccessKey": secrets.token_hex(20),
        }
        for name, account in world.accounts.items()
    }
    return {"id": world.id, "organizationId": world.organization_id, "accounts": accounts}


def _create_role(world: World, body: Json) -> Json:
    members = {
        "account": _ACCOUNT,
        "name": schema.TEXT,
        "externalId": schema.nullable(schema.TEXT),
        "region": _REGION,
        "trustsSessionTags": schema.FLAG,
        "policy": schema.TEXT,
        "trustPolicy": schema.TEXT,
    }
    schema.check(body, members, ["account", "name"])
    account, name = world.accounts[body["account"]], body["name"]
    world.roles[account.id, name] = Role(
        account,
        body.get("externalId"),
        body.get("trustsSessionTags", True),
        body.get("policy"),
        body.get("trustPolicy"),
    )
    return {"arn": f"arn:{partition_of(body.get('region', ''))}:iam::{account.id}:role/{name}"}


def _ring_of(world: World, key_id: str, region: list[str]) -> KeyRing:
    """With no region, a multi-region key is its primary."""
    for ring in (ring for ring in world.key_rings.values() if key_id in ring.keys):
        key = ring.keys[key_id]
        if [key.region] == region or not (region or replicas.is_replica(key)):
            return ring
    raise NotFound(f"no key {key_id}")


def _set_key_state(world: World, ring: KeyRing, key_id: str, body: Json) -> None:
    states = ("Creating", "Enabled", "PendingImport", "Unavailable", "Updating")
    schema.check(body, {"state": schema.one_of(states)}, ["state"])
    world.history.write(vars(ring.keys[key_id]), "key_state", body["state"], lag=0)


def _destroy_key(world: World, ring: KeyRing, key_id: str) -> None:
    if replicas.is_replica(key := ring.keys[key_id]):
        replicas.unlink(_ring_of(world, key_id, []).keys[key_id], key.region)
    world.history.write(ring.keys, key_id, None, lag=0)
    for name in [name for name, alias in ring.aliases.items() if alias.key_id == key_id]:
        world.history.write(ring.aliases, name, None, lag=0)


def _inventory(world: World) -> Json:
    buckets = [
        {"name": bucket.name, "account": bucket.owner.id, "region": bucket.region}
        for bucket in world.cloud.buckets.values()
        if bucket.owner in world.accounts.values()
    ]
    keys = [
        {
            "id": key.id,
            "arn": key.arn,
            "account": key.account_id,
            "region": key.region,
            "state": key.key_state,
            "tags": ring.tags[key.id],
            "aliases": sorted(n for n, alias in ring.aliases.items() if alias.key_id == key.id),
        }
        for ring in world.key_rings.values()
        for key in ring.keys.values()
    ]
    trails = [
        {"name": t.name, "arn": t.arn, "region": t.region, "isLogging": t.logging, "stops": t.stops}
        for t in world.trails.values()
    ]
    return {"buckets": buckets, "keys": keys, "trails": trails}
