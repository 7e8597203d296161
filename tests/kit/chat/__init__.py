"""Fake chat services, written from their documentation and checked with their own clients."""

from kit.chat.fake import FakeChat, Said
from kit.chat.feishu import FakeFeishu
from kit.chat.slack import FakeSlack

__all__ = ["FakeChat", "FakeFeishu", "FakeSlack", "Said"]
