"""Takes an AWS request through credentials, faults and weather to its service."""

import contextlib
import dataclasses
import re
import threading
import time
import uuid
from collections.abc import Iterator
from typing import NoReturn

from sandbox.aws import errors, event_queue, organizations, sqs, sts
from sandbox.aws.calls import Call
from sandbox.aws.cloudtrail import service as cloudtrail
from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.faults import Fault
from sandbox.aws.kms import service as kms
from sandbox.aws.protocol import Service
from sandbox.aws.s3 import service as s3
from sandbox.aws.world import Cloud, World
from sandbox.wire import S3_DOMAIN, Json, Request, Reset, Response

SERVICES: dict[str, Service] = {
    "s3": s3.S3(),
    "kms": kms.SERVICE,
    "cloudtrail": cloudtrail.SERVICE,
    "sqs": sqs.SERVICE,
    "sts": sts.Sts(),
    "organizations": organizations.SERVICE,
}

_SCOPE = re.compile(r"Credential=([^/]+)/\d{8}/([^/]+)/([^/]+)/aws4_request")
_LONGEST_HANG = 120


def answer(cloud: Cloud, request: Request) -> Response:
    request_id = str(uuid.uuid4())
    bucket, is_virtual, _ = request.headers.get("host", "").partition(f".{S3_DOMAIN}")
    if is_virtual:
        request = dataclasses.replace(request, path=f"/{bucket}{request.path}")
    service = SERVICES["s3"]  # whose error format serves when the request names no service
    try:
        scope = _SCOPE.search(request.headers.get("authorization", ""))
        if not scope:
            raise AwsError("AccessDenied", "The request is not signed with Signature Version 4")
        access_key, region, name = scope.groups()
        if name not in SERVICES:
            raise errors.not_modelled(name)
        service = SERVICES[name]
        if access_key not in cloud.access_keys:
            raise errors.unknown_access_key(name)
        world, caller = cloud.access_keys[access_key]
        call = Call(caller, name, region, service.parse(request), request)
        response = _Passage(world, call, request_id).run()
    except AwsError as error:
        response = service.refuse(error, request_id)
    response.headers |= {"x-amz-request-id": request_id, "x-amzn-RequestId": request_id}
    return response


class _Passage:
    """The way of one call through its world."""

    def __init__(self, world: World, call: Call, request_id: str) -> None:
        self.request_id = request_id
        self.world = world
        self.call = call
        self.lock = world.cloud.lock
        self.service = SERVICES[call.service]

    def run(self) -> Response:
        world, call = self.world, self.call
        if call.caller.backstage:
            with self.lock:
                return self._run_service(Context(world, call))
        try:
            with self.lock:
                self._admit()
                fault = world.faults.strike(call, "error", "throttle", "deny", "hang", "landLate")
            if fault:
                self._intercept(fault)
            with self._exclusive():
                weather = world.weather
                latency = weather.write_latency_ms if call.action.write else weather.read_latency_ms
                time.sleep(latency / 1000)
                with self.lock:
                    response, fault = self._execute()
        except AwsError as error:
            with self.lock:
                world.log.add_error(call, error)
            raise
        return self._spoil(response, fault) if fault else response

    def _admit(self) -> None:
        weather, call = self.world.weather, self.call
        if weather.credentials_expired:
            raise errors.expired(call.service, "weather")
        if time.time() >= call.caller.expires:
            raise errors.expired(call.service, None)
        # Organizations has one endpoint for all regions.
        is_regional = call.service != "organizations"
        if is_regional and call.region in self.world.disabled_regions[call.caller.account.name]:
            raise errors.unknown_access_key(call.service)
        if weather.quotas and not self.world.quotas.admit(call):
            raise errors.throttled(call.service, "weather")

    def _intercept(self, fault: Fault) -> NoReturn:
        """Play a fault that keeps the call from its service."""
        call, spec = self.call, fault.spec
        match fault.effect:
            case "error":
                message = spec.get("message", "The sandbox injected this error.")
                raise AwsError(spec["code"], message, status=spec.get("status"), cause="fault")
            case "throttle":
                raise errors.throttled(call.service, "fault")
            case "deny":
                policy = f" with an explicit deny in a {spec['by']}" if "by" in spec else ""
                what = call.action.operation + policy
                raise errors.denied(call.service, call.principal, what, "fault")
        with self.lock:
            entry = self.world.log.add(call, 0, cause="fault")
        if fault.effect == "landLate":
            timer = threading.Timer(spec["delaySeconds"], self._land, [entry])
            timer.daemon = True
            timer.start()
        else:
            self._hang(fault)
        raise Reset

    @contextlib.contextmanager
    def _exclusive(self) -> Iterator[None]:
        action, busy = self.call.action, self.world.buckets_being_written
        if not action.exclusive:
            yield
            return
        with self.lock:
            if action.resource in busy:
                raise errors.aborted("overlap")
            busy.add(action.resource)
        try:
            yield
        finally:
            with self.lock:
                busy.remove(action.resource)

    def _execute(self) -> tuple[Response, Fault | None]:
        """Apply and log the call. Also gives the fault, if any, that spoils its reply."""
        world, call = self.world, self.call
        if call.action.exclusive and call.action.resource in world.conflicts:
            since, seconds = world.conflicts[call.action.resource]
            if time.monotonic() - since < min(seconds, world.weather.conflict_seconds):
                raise errors.aborted("weather")
        if world.faults.matching(call, "loseWrite"):
            response = self._apply(Context(world, call, applies=False))
            if world.faults.strike(call, "loseWrite"):
                world.log.add(call, response.status, cause="fault")
                return response, None
        stale = world.faults.strike(call, "stale")
        response = self._apply(Context(world, call, as_of=stale.since if stale else None))
        fault = world.faults.strike(call, "loseReply", "holdReply")
        applied = call.action.write
        if not fault:
            world.log.add(call, response.status, applied=applied)
        elif fault.effect == "holdReply":
            world.log.add(call, response.status, applied=applied, held=True, cause="fault")
        elif fault.spec.get("how") == "reset":
            world.log.add(call, 0, applied=applied, cause="fault")
        else:
            world.log.add_error(call, errors.internal(call.service, "fault"), applied=applied)
        return response, fault

    def _apply(self, cx: Context) -> Response:
        try:
            response = self._run_service(cx)
        except AwsError as error:
            error.cause = error.cause or cx.stale_because
            raise
        if cx.applies and self.call.action.exclusive:
            conflict = (time.monotonic(), self.world.weather.conflict_seconds)
            self.world.conflicts[self.call.action.resource] = conflict
        return response

    def _run_service(self, cx: Context) -> Response:
        try:
            response = self.service.run(cx)
        except AwsError as error:
            self._publish(error.code)
            raise
        if cx.applies:
            self._publish(None)
        return response

    def _publish(self, error_code: str | None) -> None:
        queue = self.world.queue
        if queue and (event := event_queue.event_of(self.call, self.request_id, error_code)):
            queue.send(event, self.world.weather.event_delay_seconds)

    def _spoil(self, response: Response, fault: Fault) -> Response:
        if fault.effect == "holdReply":
            self._hang(fault)
            return response
        if fault.spec.get("how") == "reset":
            raise Reset
        raise errors.internal(self.call.service, "fault")

    def _land(self, entry: Json) -> None:
        with self.lock:
            try:
                self._apply(Context(self.world, self.call, fresh=True))
                entry["applied"] = True
            except AwsError as error:
                entry["code"] = error.code

    def _hang(self, fault: Fault) -> None:
        deadline = time.monotonic() + _LONGEST_HANG
        while not fault.released.wait(0.1) and time.monotonic() < deadline:
            if self.call.request.peer.has_left():
                raise Reset
