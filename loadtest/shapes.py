from typing import Any

# A JSON object: the body of a request or a reply, or a Kubernetes manifest.
Json = dict[str, Any]
