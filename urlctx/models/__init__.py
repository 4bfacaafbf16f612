"""Whatever writes the answer: the `Model` protocol, and adapters onto it."""

from urlctx.models.base import (
    Attachment,
    Chunk,
    Finish,
    Function,
    FunctionCall,
    FunctionResult,
    Message,
    Model,
    ModelRequest,
    Settings,
)
from urlctx.models.callables import CallableModel
from urlctx.models.extractive import Extractive
from urlctx.models.registry import ModelRegistry, ModelSpec

__all__ = [
    "Attachment",
    "CallableModel",
    "Chunk",
    "Extractive",
    "Finish",
    "Function",
    "FunctionCall",
    "FunctionResult",
    "Message",
    "Model",
    "ModelRegistry",
    "ModelRequest",
    "ModelSpec",
    "Settings",
]
