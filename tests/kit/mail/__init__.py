"""Real mail and calendar servers on loopback: Dovecot, aiosmtpd and Radicale."""
