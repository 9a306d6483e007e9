"""S3: buckets, their settings and their objects."""
