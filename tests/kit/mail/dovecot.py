"""The agent's IMAP account."""

import grp
import imaplib
import time
from contextlib import contextmanager
from email import message_from_bytes, policy
from email.message import Message
from pathlib import Path
from typing import Iterable, Iterator

from kit.mail.service import ACCOUNT, PASSWORD, Service

ADDRESS = "agent@example.com"

CONFIG = """
protocols = imap
listen = 127.0.0.1
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
mail_location = maildir:{folder}/mail
{tls}
disable_plaintext_auth = no
auth_failure_delay = 0
first_valid_uid = 1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
passdb {{
  driver = passwd-file
  args = {folder}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = 0
  }}
}}
"""


class Dovecot(Service):
    pem = ""  # A key and its certificate; with them it offers STARTTLS from its next start.

    def command(self) -> list[str]:
        (self.directory / "users").write_text(f"{ADDRESS}:{{PLAIN}}{PASSWORD}\n")
        (pem := self.directory / "tls.pem").write_text(self.pem)
        (config := self.directory / "dovecot.conf").write_text(CONFIG.format(
            folder=self.directory, port=self.port, user=ACCOUNT.pw_name,
            group=grp.getgrgid(ACCOUNT.pw_gid).gr_name,
            tls=f"ssl_cert = <{pem}\nssl_key = <{pem}" if self.pem else "ssl = no"))
        return ["/usr/sbin/dovecot", "-F", "-c", str(config)]

    @contextmanager
    def _session(self) -> Iterator[imaplib.IMAP4]:
        with imaplib.IMAP4("127.0.0.1", self.port) as imap:
            imap.login(ADDRESS, PASSWORD)
            yield imap

    def deliver(self, message: bytes, mailbox: str = "INBOX", age_seconds: float = 0) -> None:
        with self._session() as imap:
            imap.create(mailbox)
            arrived = imaplib.Time2Internaldate(time.time() - age_seconds)
            assert imap.append(mailbox, "", arrived, message)[0] == "OK"

    def deliver_all(self, messages: Iterable[bytes]) -> None:
        with self._session() as imap:
            for message in messages:
                assert imap.append("INBOX", "", "", message)[0] == "OK"

    def empty_inbox(self) -> None:
        with self._session() as imap:
            imap.select()
            imap.store("1:*", "+FLAGS.SILENT", r"\Deleted")
            imap.expunge()

    def messages(self, mailbox: str) -> list[Message]:
        with self._session() as imap:
            status, count = imap.select(mailbox, readonly=True)
            if status != "OK" or count == [b"0"]:
                return []
            return [message_from_bytes(part[1], policy=policy.default)
                    for part in imap.fetch("1:*", "(BODY.PEEK[])")[1] if isinstance(part, tuple)]

    def validity(self) -> object:
        with self._session() as imap:
            return imap.status("INBOX", "(UIDVALIDITY)")[1]

    def renumber(self) -> None:
        """Loses the inbox's index, as a restore from a backup does."""
        before = self.validity()
        self.stop()
        for pattern in ("dovecot-uidlist", "dovecot*.index*"):
            for file in Path(self.directory, "mail").glob(pattern):
                file.unlink()
        self.start()
        assert self.validity() != before
