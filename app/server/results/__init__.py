"""Results: grades as JSON, CSV and workbooks, and the pages to print."""
