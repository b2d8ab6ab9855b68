// The place that is shown is in the address: #/asks, #/workspaces or #/w/ID/VIEW?QUERY.

export function queryOf(values) {
  const given = Object.entries(values).flatMap(([key, value]) =>
    [value]
      .flat()
      .flatMap((one) => (one === null || one === undefined || one === "" ? [] : [[key, one]])),
  );
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const addressOf = (workspace, view, query = {}) =>
  `#/w/${encodeURIComponent(workspace)}/${view}${queryOf(query)}`;

export function currentPlace() {
  const [, path, search] = location.hash.match(/^#?\/?([^?]*)(.*)$/s);
  const [first, workspace, view] = path.split("/");
  const query = Object.fromEntries(new URLSearchParams(search));
  if (first === "w" && workspace) return { workspace, view: view || "changes", query };
  return { view: first || "asks", query };
}

// For a change of the query that the view has shown by itself.
export const noteAddress = (address) => history.replaceState(null, "", address);
