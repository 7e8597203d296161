"""The protobuf frame of Feishu's long connection, through Google's own library."""

from typing import Any

from google.protobuf import descriptor_pb2, message_factory  # type: ignore[import]

_FIELDS = {
    "Header": [("key", "REQUIRED", "STRING"), ("value", "REQUIRED", "STRING")],
    "Frame": [("SeqID", "REQUIRED", "UINT64"), ("LogID", "REQUIRED", "UINT64"),
              ("service", "REQUIRED", "INT32"), ("method", "REQUIRED", "INT32"),
              ("headers", "REPEATED", "MESSAGE"), ("payload_encoding", "OPTIONAL", "STRING"),
              ("payload_type", "OPTIONAL", "STRING"), ("payload", "OPTIONAL", "BYTES"),
              ("LogIDNew", "OPTIONAL", "STRING")],
}


def _frame_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="pbbp2.proto", package="pbbp2")
    for name, fields in _FIELDS.items():
        message = file.message_type.add(name=name)
        for number, (field, label, kind) in enumerate(fields, 1):
            message.field.add(name=field, number=number, label=f"LABEL_{label}",
                              type=f"TYPE_{kind}",
                              type_name=".pbbp2.Header" if kind == "MESSAGE" else None)
    return message_factory.GetMessages([file])["pbbp2.Frame"]


_Frame = _frame_class()
SERVICE = 33554678


def encode(is_data: bool, headers: dict[str, str], payload: bytes) -> bytes:
    entries = [{"key": key, "value": value} for key, value in headers.items()]
    return bytes(_Frame(SeqID=1, LogID=1 << 62, service=SERVICE, method=int(is_data),
                        headers=entries, payload=payload).SerializeToString())


def decode(message: bytes) -> tuple[dict[str, str], bytes]:
    frame = _Frame.FromString(message)
    if not frame.IsInitialized() or frame.service != SERVICE:
        raise ValueError(f"A frame lacks a field, or is for another service: {frame}")
    return {each.key: each.value for each in frame.headers}, frame.payload
