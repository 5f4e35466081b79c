"""Results as JSON and plain arrays, so that nothing has to be pickled."""

import hashlib
import json
from dataclasses import Field, field, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

Result = TypeVar("Result")
Arrays = dict[str, np.ndarray]


def added(default: Any) -> Any:
    """A dataclass's field that saved projects may lack. At its default it changes no digest."""
    return field(default=default, metadata={"added": True})


def _is_recorded(entry: Field, value: object) -> bool:
    at_default = type(value) is type(entry.default) and value == entry.default
    return not (entry.metadata.get("added") and at_default)


def to_record(result: object) -> tuple[Any, Arrays]:
    """A JSON-ready description, and the numeric arrays that it names."""
    arrays: Arrays = {}

    def cells(column: pd.Series | pd.Index) -> Any:
        if pd.api.types.is_numeric_dtype(column):
            return encode(column.to_numpy())
        return column.to_numpy(object, na_value=None).tolist()

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := f"array{len(arrays)}"] = value
            return name
        if isinstance(value, bytes):
            return encode(np.frombuffer(value, np.uint8))
        if isinstance(value, pd.Index):
            return cells(value)
        if isinstance(value, pd.Series):
            return {"name": encode(value.name), "index": cells(value.index), "values": cells(value)}
        if isinstance(value, pd.DataFrame):
            columns = [[encode(name), cells(column)] for name, column in value.items()]
            return {"index": cells(value.index), "columns": columns}
        if is_dataclass(value):
            items = ((entry, getattr(value, entry.name)) for entry in fields(value))
            return {entry.name: encode(item) for entry, item in items if _is_recorded(entry, item)}
        if isinstance(value, dict):  # as pairs: JSON would turn integer keys into text
            return [[encode(key), encode(item)] for key, item in value.items()]
        if isinstance(value, tuple | list):
            return [encode(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    return encode(result), arrays


def from_record(kind: type[Result], record: Any, arrays: Arrays) -> Result:
    """The inverse of `to_record`. Only `kind`'s type annotations decide what is built."""

    def values(data: Any) -> Any:
        return arrays[data] if isinstance(data, str) else pd.array(data, dtype="str")

    def decode(hint: Any, data: Any) -> Any:
        origin, inner = get_origin(hint), get_args(hint)
        if data is None:
            return None
        if origin in (Union, UnionType):
            options = [option for option in inner if option is not NoneType]
            return data if type(data) in options else decode(options[0], data)
        if hint is bytes:
            return arrays[data].tobytes()
        if hint is np.ndarray:
            return arrays[data]
        if hint is pd.Series:
            return pd.Series(values(data["values"]), values(data["index"]), name=data["name"])
        if hint is pd.DataFrame:
            columns = {name: values(column) for name, column in data["columns"]}
            return pd.DataFrame(columns, index=values(data["index"]))
        if isinstance(hint, type) and is_dataclass(hint):
            hints = get_type_hints(hint)
            return hint(**{name: decode(hints[name], item) for name, item in data.items()})
        if origin is dict:
            return {key: decode(inner[1], item) for key, item in data}
        if origin is tuple and Ellipsis not in inner:
            return tuple(decode(own, item) for own, item in zip(inner, data, strict=True))
        if origin in (tuple, list):
            return origin(decode(inner[0], item) for item in data)
        return data

    result: Result = decode(kind, record)
    return result


def digest(*parts: object) -> str:
    """A fingerprint of the whole content, to key caches on."""
    record, arrays = to_record(parts)
    fingerprint = hashlib.sha256(json.dumps(record).encode())
    for array in arrays.values():
        fingerprint.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
    return fingerprint.hexdigest()
