# shellcheck shell=bash
# Starts codex-acp, which is "$@", with superagent's door as its provider. Its own sandbox cannot
# start inside ours. It reads no AGENTS.md: the checkout may be a stranger's, and the mandate has
# the default branch's.

exec "$@" \
  -c "model=\"$SUPERAGENT_MODEL_NAME\"" \
  -c "model_context_window=$SUPERAGENT_CONTEXT_TOKENS" \
  -c 'model_provider="superagent"' \
  -c "model_providers.superagent={name=\"superagent\",base_url=\"$SUPERAGENT_MODEL_URL\"}" \
  -c 'sandbox_mode="danger-full-access"' \
  -c 'approval_policy="never"' \
  -c 'web_search="disabled"' \
  -c 'project_doc_max_bytes=0'
