# Settings for openapi-python-client, which leaves out an answer unless it knows its content type.
content_type_overrides:
  application/pdf: application/octet-stream
  application/zip: application/octet-stream
