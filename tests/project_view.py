"""What a user can read of a project through the API, without the ids that differ from one database to the next."""


def view_of(client, project_id):
    def get(address):
        response = client.get(f"/api/v1/projects/{project_id}{address}", {"page_size": 1000})
        assert response.status_code == 200, address
        return response.json()

    def listed(address, *fields):
        return [{field: row[field] for field in fields} for row in get(address)["results"]]

    runs = listed("/runs", "number", "state", "rule", "record_count", "added", "changed", "removed", "created")
    for run in runs:
        run["records"] = listed(f"/runs/{run['number']}/records", "page", "record")
        run["changes"] = listed(f"/runs/{run['number']}/changes", "kind", "before", "after")
        run["failures"] = listed(f"/runs/{run['number']}/failures", "page", "error")
    pages = listed("/pages", "id", "name", "url", "title", "rendered", "warnings", "created")
    for page in pages:
        labels = get(f"/pages/{page.pop('id')}/annotation")
        page |= {field: labels[field] for field in ("records", "state", "revision")}
    rules = listed("/rules", "number", "learner", "scores", "created")
    for scores in filter(None, (rule["scores"] for rule in rules)):
        del scores["basis"]  # wording, which may change
    return {
        "live_rule": get("")["live_rule"],
        "pages": pages,
        "rules": rules,
        "records": listed("/records", "rule", "page", "record"),
        "runs": runs,
    }
