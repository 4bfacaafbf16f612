# Compares two recipes with curl.
set -eu
reply=$(curl -fsS "$GOOGLE_GEMINI_BASE_URL/v1beta/interactions" \
  -H "x-goog-api-key: $GEMINI_API_KEY" -H "Content-Type: application/json" \
  -d '{"model": "gemini-3-flash-preview", "tools": [{"type": "url_context"}],
       "input": "Compare the ingredients and cooking times of '"$1 and $2"'"}')
printf '%s\n' "$reply"
printf '%s\n' "$reply" | grep -o '"url_citation","url":"[^"]*' | sed 's/.*"/Source: /'
