"""A loopback stand-in for a Qdrant server: real HTTP in front of qdrant-client's local mode.

It adds the server's rules that local mode lacks, and faults on request. It is not a real server.
With PICTOLEX_DATA set, it also validates each request against the server's OpenAPI description.
"""

import json
import os
import re
import threading
import time
import warnings
from collections import deque
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
from pydantic import TypeAdapter
from pydantic_core import to_json
from qdrant_client import models
from qdrant_client.local.qdrant_local import QdrantLocal

MOST_BODY_BYTES = 32 << 20
# A real server stops collecting groups after a few rounds.
MOST_GROUPS = 150
COMPLETED = {"operation_id": 0, "status": "completed"}


class Refusal(Exception):
    pass


@cache
def specification():
    folder = os.environ.get("PICTOLEX_DATA")
    return folder and json.loads(Path(folder, "qdrant-openapi.json").read_text("utf-8"))


@cache
def validator(method, route):
    from jsonschema import Draft4Validator

    def strict(node):
        """OpenAPI 3.0's `nullable` as JSON Schema, and no field that the server would ignore."""
        if not isinstance(node, dict):
            return [strict(each) for each in node] if isinstance(node, list) else node
        result = {key: strict(value) for key, value in node.items()}
        if node.get("type") == "object" and "properties" in node:
            result.setdefault("additionalProperties", False)
        return {"anyOf": [result, {"type": "null"}]} if node.get("nullable") is True else result

    operation = specification()["paths"][f"/collections/{{collection_name}}{route}"][method.lower()]
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    schema = body.get("schema", {}) | {"components": strict(specification()["components"])}
    return Draft4Validator(schema), {each["name"] for each in operation.get("parameters", ())}


def shortened(node):
    """Validating every number of every vector would take minutes."""
    if isinstance(node, dict):
        return {key: shortened(value) for key, value in node.items()}
    return [shortened(each) for each in node[:3]] if isinstance(node, list) else node


def filtered_fields(node):
    if isinstance(node, dict):
        if "key" in node and ({"match", "range"} & node.keys()):
            yield node["key"]
        node = [value for key, value in node.items() if key not in ("points", "batch", "query")]
    for each in node if isinstance(node, list) else ():
        yield from filtered_fields(each)


class StandIn:
    """`faults` are used up in order by the requests whose "METHOD /route" matches their pattern.

    A fault is a status, "wait_timeout", or "stall" or "drop", which apply the request and then
    answer late or never.
    """

    def __init__(self, key=None):
        self.key, self.faults, self.requests = key, deque(), []
        self.local, self.indexes, self.configs = QdrantLocal(":memory:"), {}, {}
        self.vectors_sent, self.upsert_sizes, self.violations = 0, [], []
        self._lock = threading.Lock()
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, reply = stand_in._answer(self.command, self.path, self.headers, body)
                self.close_connection = status is None
                if status:
                    self.send_response(status)
                    self.send_header("Content-Length", str(len(reply)))
                    if status == 429:
                        self.send_header("Retry-After", "0")
                    self.end_headers()
                    self.wfile.write(reply)

            do_GET = do_PUT = do_POST = do_DELETE = answer

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        assert not self.violations

    def _answer(self, method, target, headers, body):
        def failure(status, message):
            return status, to_json({"status": {"error": message}, "time": 0})

        if self.key and headers.get("api-key") != self.key:
            return failure(401, f"Invalid API key {headers.get('api-key')}")
        parts = urlsplit(target)
        name, route = re.fullmatch("/collections/([^/]+)(.*)", unquote(parts.path)).groups()
        with self._lock:
            self.requests.append((method, name, route))
            if body.startswith(b'{"batch"'):
                self.upsert_sizes.append(len(body))
            matches = self.faults and re.search(self.faults[0][0], f"{method} {route}")
            fault = self.faults.popleft()[1] if matches else None
            if isinstance(fault, int):
                return failure(fault, "injected")
            if fault == "wait_timeout":
                return 200, to_json({"result": COMPLETED | {"status": fault}, "status": "ok"})
            if len(body) > MOST_BODY_BYTES:
                return failure(400, "Payload error: JSON payload is larger than allowed")
            try:
                fields, query = json.loads(body or "{}"), dict(parse_qsl(parts.query))
                self._vet(method, name, route, query, fields)
                with warnings.catch_warnings(action="ignore"):
                    result = self._apply(method, name, route, fields)
            except Refusal as refusal:
                return failure(*refusal.args)
            except json.JSONDecodeError:
                return failure(400, "The client went away")
            except Exception as error:
                self.violations.append(f"{method} {route}: {error!r:.2000}")
                return failure(400, repr(error))
        if fault == "stall":
            time.sleep(1.3)
        reply = to_json({"result": result, "status": "ok", "time": 0}, by_alias=True)
        return (None, b"") if fault == "drop" else (200, reply)

    def _vet(self, method, name, route, query, fields):
        if specification():
            body, parameters = validator(method, route)
            body.validate(shortened(fields))
            assert query.keys() <= parameters
        exists = self.local.collection_exists(name)
        if (method, route) == ("PUT", "") and exists:
            raise Refusal(409, f"Collection `{name}` already exists!")
        if not exists and route != "/exists" and (method, route) != ("PUT", ""):
            raise Refusal(404, f"Collection `{name}` doesn't exist!")
        if route in ("/points/delete", "/points/payload") or (method == "PUT" and route):
            assert query["wait"] == "true"
        # Qdrant Cloud's strict mode.
        used = {*filtered_fields(fields), fields.get("group_by"), fields.get("key")} - {None}
        if unindexed := used - self.indexes.get(name, {}).keys():
            raise Refusal(400, f"Index required but not found for {unindexed}")

    def _apply(self, method, name, route, fields):
        local = self.local

        def parsed(kind):
            return TypeAdapter(kind).validate_python(fields)

        match method, route:
            case "GET", "/exists":
                return {"exists": local.collection_exists(name)}
            case "GET", "":
                return local.get_collection(name).model_copy(
                    update={"payload_schema": self.indexes.get(name, {})}
                )
            case "PUT", "":
                self.configs[name] = config = parsed(models.CreateCollection)
                return local.create_collection(name, config.vectors, metadata=config.metadata)
            case "DELETE", "":
                self.indexes.pop(name, None)
                return local.delete_collection(name)
            case "PUT", "/index":
                schema = fields["field_schema"]
                kind = schema["type"] if isinstance(schema, dict) else schema
                info = models.PayloadIndexInfo(data_type=kind, points=0)
                self.indexes.setdefault(name, {})[fields["field_name"]] = info
            case "PUT", "/points" if "batch" in fields:
                assert self.configs[name].vectors.datatype == "float16"
                fields["batch"]["vectors"] = np.float16(fields["batch"]["vectors"]).tolist()
                local.upsert(name, parsed(models.PointsBatch).batch)
            case "PUT", "/points":
                request = parsed(models.PointsList)
                local.upsert(name, request.points, update_mode=request.update_mode)
            case "POST", "/points/delete":
                local.delete(name, parsed(models.PointsSelector))
            case "POST", "/points/payload":
                local.set_payload(name, fields["payload"], fields["points"])
            case "POST", "/points":
                request = parsed(models.PointRequest)
                records = local.retrieve(
                    name, request.ids, request.with_payload, request.with_vector
                )
                return self._counted(records)
            case "POST", "/points/scroll":
                request = parsed(models.ScrollRequest)
                records, offset = local.scroll(
                    name,
                    request.filter,
                    request.limit,
                    offset=request.offset,
                    with_payload=request.with_payload,
                    with_vectors=request.with_vector,
                )
                return {"points": self._counted(records), "next_page_offset": offset}
            case "POST", "/points/count":
                return local.count(name)
            case "POST", "/facet":
                return local.facet(name, fields["key"], limit=fields["limit"])
            case "POST", "/points/query/batch":
                return local.query_batch_points(name, parsed(models.QueryRequestBatch).searches)
            case "POST", "/points/query/groups":
                request = parsed(models.QueryGroupsRequest)
                assert request.params.exact
                return local.query_points_groups(
                    name,
                    request.group_by,
                    request.query,
                    query_filter=request.filter,
                    limit=min(request.limit, MOST_GROUPS),
                    group_size=request.group_size,
                    with_payload=request.with_payload,
                )
            case _:
                raise NotImplementedError
        return COMPLETED

    def _counted(self, records):
        self.vectors_sent += sum(bool(record.vector) for record in records)
        return records
