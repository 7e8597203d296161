# shellcheck shell=bash
# Starts opencode, which is "$@", offline and with superagent's door as its only provider.

case $SUPERAGENT_MODEL_PATH in
  /chat/completions) package=@ai-sdk/openai-compatible base=$SUPERAGENT_MODEL_URL ;;
  /responses) package=@ai-sdk/openai base=$SUPERAGENT_MODEL_URL ;;
  *) package=@ai-sdk/anthropic base=$SUPERAGENT_MODEL_URL/v1 ;;
esac
output_tokens=$((SUPERAGENT_CONTEXT_TOKENS / 4))

# A title would cost a request for each run.
export OPENCODE_CONFIG_CONTENT='{
  "model": "superagent/{env:SUPERAGENT_MODEL_NAME}",
  "enabled_providers": ["superagent"],
  "provider": {"superagent": {
    "npm": "'$package'",
    "options": {"baseURL": "'$base'", "apiKey": "unused"},
    "models": {"{env:SUPERAGENT_MODEL_NAME}": {
      "limit": {"context": '$SUPERAGENT_CONTEXT_TOKENS', "output": '$output_tokens'}}}}},
  "agent": {"title": {"disable": true}},
  "share": "disabled",
  "snapshot": false
}'
export OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1
export OPENCODE_DISABLE_DEFAULT_PLUGINS=1 OPENCODE_DISABLE_LSP_DOWNLOAD=1
# The checkout may be a stranger's. The mandate has the default branch's instructions and skills.
export OPENCODE_DISABLE_PROJECT_CONFIG=1 OPENCODE_DISABLE_EXTERNAL_SKILLS=1

exec "$@" acp --pure
