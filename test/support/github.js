import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { runProcess } from "../../dist/support/process.js";
import { blobOf, bytesOf, commit, GIT_ENV, git } from "./git.js";
import { atEnd, folder } from "./scratch.js";

export const TOKEN = "fake-token-7c1e";
const INDEXED_REF = "e".repeat(40);
const POLICY = "The organization has an IP allow list enabled, and your IP address is not permitted.";
const NOT_FOUND = { status: 404, body: { message: "Not Found" } };

/**
 * A small GitHub on loopback, laid out like an Enterprise host, over real git repositories.
 * `fault` may return a reply to send instead: `{ status, headers, body }`, or `{ drop: true }`.
 */
export class FakeGithub {
  requests = [];
  fault = () => undefined;
  latency = 0;
  /** `{ limit, seconds }` for code search. */
  quota = null;
  /** Anonymous git POSTs allowed in a window: `{ limit, ms }`. */
  gitLimit = null;
  /** A Chinese phrase matches only where no letter touches it. */
  wholeRuns = false;
  #gitWindow = { used: 0, until: 0 };
  #window = { used: 0, reset: 0 };
  #repositories = [];
  #owners = new Map();
  #root = folder();

  static async start(repositories = {}) {
    const github = new FakeGithub();
    for (const [name, files] of Object.entries(repositories)) github.add(name, files);
    const server = createServer((request, response) => github.#serve(request, response));
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    atEnd(() => server.close().closeAllConnections());
    github.url = `http://127.0.0.1:${server.address().port}`;
    github.env = {
      ...process.env,
      GITHUB_API_URL: `${github.url}/api/v3`,
      GITHUB_GRAPHQL_URL: "",
      GITHUB_SERVER_URL: "",
      GITHUB_RAW_URL: "",
      GH_TOKEN: TOKEN,
    };
    return github;
  }

  /** Adds a repository and indexes it. Later changes are not indexed until `reindex`. */
  add(name, files, more = {}) {
    const owner = name.split("/")[0];
    if (!this.#owners.has(owner)) this.#owners.set(owner, 500 + this.#owners.size);
    const repository = {
      id: this.#repositories.length + 1,
      ownerId: this.#owners.get(owner),
      name,
      files,
      names: [name],
      ...more,
    };
    this.#repositories.push(repository);
    this.#index(repository);
    return repository;
  }

  get(name) {
    return this.#repositories.findLast(({ names }) => names.includes(name));
  }

  /** A null file is deleted. */
  push(name, changes, options) {
    const repository = this.get(name);
    const gitDir = this.#gitDir(repository);
    repository.files = Object.fromEntries(
      Object.entries({ ...repository.files, ...changes }).filter(([, file]) => file !== null),
    );
    commit(gitDir, repository.files, options);
  }

  renameOwner(from, to) {
    this.#owners.set(to, this.#owners.get(from));
    for (const repository of this.#repositories.filter(({ name }) => name.startsWith(`${from}/`))) {
      repository.name = repository.name.replace(from, to);
      repository.names.push(repository.name);
    }
  }

  reindex() {
    for (const repository of this.#repositories) this.#index(repository);
  }

  head = (name) => git(this.#gitDir(this.get(name)), ["rev-parse", "HEAD"]);
  count = (kind) => this.requests.filter((request) => request.kind === kind).length;

  #index(repository) {
    const skills = Object.entries(repository.files).filter(([path]) => /skill\.md[^/]*$/i.test(path));
    repository.indexedName = repository.name;
    repository.indexed = skills.map(([path, file]) => {
      const rank = createHash("md5")
        .update(repository.id + path)
        .digest()
        .readUInt32BE();
      return {
        repository,
        path,
        rank,
        bytes: bytesOf(file),
        sha: blobOf(file, repository.objectFormat),
        text: bytesOf(file).toString().toLowerCase(),
      };
    });
    this.#matches.clear();
  }

  #gitDir(repository) {
    const gitDir = join(this.#root, `${repository.id}.git`);
    return existsSync(gitDir) ? gitDir : commit(gitDir, repository.files, { objectFormat: repository.objectFormat });
  }

  async #serve(request, response) {
    const url = new URL(request.url, this.url);
    const path = decodeURIComponent(url.pathname);
    const body = await buffer(request).catch(() => Buffer.alloc(0));
    const kinds = { search: "/api/v3/search/", core: "/api/v3/", graphql: "/api/graphql", raw: "/raw/", git: "/" };
    const kind = Object.keys(kinds).find((each) => path.startsWith(kinds[each]));
    const seen = { kind, path, query: url.searchParams, body, headers: request.headers, at: Date.now() };
    this.requests.push(seen);
    const { authorization } = request.headers;
    seen.hasToken = [`token ${TOKEN}`, `Basic ${btoa(`x-access-token:${TOKEN}`)}`].includes(authorization);
    const isRefused = !seen.hasToken && (["search", "graphql"].includes(kind) || authorization !== undefined);
    const handlers = { search: this.#search, core: this.#core, graphql: this.#graphql, raw: this.#raw, git: this.#git };
    const reply = isRefused
      ? { status: 401, body: { message: "Bad credentials" } }
      : ((await this.fault(seen)) ?? (await handlers[kind].call(this, seen, request.method)));
    seen.status = reply.status ?? 200;
    if (this.latency) await sleep(this.latency);
    if (reply.drop) return response.destroy();
    const isBytes = Buffer.isBuffer(reply.body);
    response.writeHead(seen.status, { ...(isBytes ? {} : { "content-type": "application/json" }), ...reply.headers });
    response.end(isBytes ? reply.body : JSON.stringify(reply.body));
  }

  #matches = new Map();

  #search({ query }) {
    const headers = this.#spend();
    if (headers["x-ratelimit-remaining"] < 0)
      return {
        status: 403,
        headers: { ...headers, "x-ratelimit-remaining": 0 },
        body: { message: "API rate limit exceeded for user ID 1." },
      };
    const [, phrase = "", min = 0, max = Infinity] =
      /^(?:"(.*)" )?filename:SKILL\.md(?: size:(?:>=)?(\d+)(?:\.\.(\d+))?)?$/.exec(query.get("q"));
    const page = Number(query.get("page"));
    if (page > 10) return { status: 422, body: { message: "Cannot access beyond the first 1000 results" } };
    if (!this.#matches.has(phrase)) {
      const holders = this.#repositories
        .flatMap(({ indexed }) => indexed)
        .filter(({ text }) =>
          this.wholeRuns
            ? new RegExp(`(?<!\\p{L})${phrase}(?!\\p{L})`, "iu").test(text)
            : text.includes(phrase.toLowerCase()),
        );
      this.#matches.set(
        phrase,
        holders.sort((a, b) => a.rank - b.rank),
      );
    }
    const found = this.#matches.get(phrase).filter(({ bytes }) => bytes.length >= min && bytes.length <= max);
    const items = found.slice((page - 1) * 100, page * 100).map(({ repository, path, sha }) => ({
      path,
      sha,
      url: `${this.url}/contents?ref=${INDEXED_REF}`,
      repository: {
        id: repository.id,
        node_id: `R_${repository.id}`,
        full_name: repository.indexedName,
        private: repository.private === true,
        owner: { id: repository.ownerId },
      },
    }));
    return { headers, body: { total_count: Math.ceil(found.length * 0.9), incomplete_results: false, items } };
  }

  #spend() {
    if (!this.quota) return {};
    const now = Date.now() / 1000;
    if (now >= this.#window.reset) this.#window = { used: 0, reset: Math.ceil(now + this.quota.seconds - 1) };
    const remaining = this.quota.limit - ++this.#window.used;
    return {
      "x-ratelimit-limit": this.quota.limit,
      "x-ratelimit-remaining": remaining,
      "x-ratelimit-reset": this.#window.reset,
    };
  }

  #visible(id) {
    const repository = this.#repositories[Number(String(id).replace("R_", "")) - 1];
    return repository?.gone ? undefined : repository;
  }

  #core({ path, hasToken }) {
    if (path.endsWith("/rate_limit")) return NOT_FOUND;
    const login = /\/v3\/users\/(.*)$/.exec(path)?.[1];
    if (login) {
      const owned = this.#repositories.find(({ name, gone }) => !gone && name.startsWith(`${login}/`));
      return owned ? { body: { login, id: owned.ownerId } } : NOT_FOUND;
    }
    const [, id, named, sha] = /(?:repositories\/(\d+)|repos\/([^/]+\/[^/]+))(?:\/git\/blobs\/(\w+))?$/.exec(path);
    const repository = this.#visible(id ?? this.get(named)?.id);
    if (!repository || (repository.private && !hasToken)) return NOT_FOUND;
    if (repository.refusesTokens && hasToken) return { status: 403, body: { message: POLICY } };
    if (sha)
      return {
        body: {
          encoding: "base64",
          content: repository.indexed.find((file) => file.sha === sha).bytes.toString("base64"),
        },
      };
    const { name, fork = false, license = null, ownerId } = repository;
    return {
      body: {
        id: repository.id,
        node_id: `R_${repository.id}`,
        size: repository.sizeKb ?? 10,
        created_at: repository.createdAt,
        full_name: name,
        fork,
        private: repository.private === true,
        license: { spdx_id: license },
        owner: { id: ownerId },
      },
    };
  }

  #graphql({ body }) {
    const { query, variables } = JSON.parse(body);
    if (query.includes("on Organization"))
      return { body: { errors: [{ type: "INSUFFICIENT_SCOPES", message: "This field requires ['read:org']." }] } };
    if (!variables) {
      const blobs = [...query.matchAll(/(\w+): node\(id: "(\w+)"\).*?oid: "(\w+)"/g)].map(([, alias, id, sha]) => [
        alias,
        {
          object: {
            text: this.#visible(id)
              .indexed.find((file) => file.sha === sha)
              .bytes.toString(),
          },
        },
      ]);
      return { body: { data: Object.fromEntries(blobs) } };
    }
    const found = variables.ids.map((id) => this.#visible(id));
    const nodes = found.map((each) =>
      each && !each.refusesTokens
        ? {
            nameWithOwner: each.name,
            isFork: each.fork === true,
            isPrivate: each.private === true,
            licenseInfo: { spdxId: each.license ?? null },
            createdAt: each.createdAt,
            diskUsage: each.sizeKb ?? 10,
            owner: each.isOrganization ? {} : { databaseId: each.ownerId },
          }
        : null,
    );
    return {
      body: {
        data: { nodes },
        errors: nodes.flatMap((node, index) =>
          node ? [] : { type: found[index] ? "FORBIDDEN" : "NOT_FOUND", path: ["nodes", index] },
        ),
      },
    };
  }

  #public(name) {
    const repository = this.get(name);
    return repository?.gone || repository?.private ? undefined : repository;
  }

  #raw({ path }) {
    const [, name, file] = /^\/raw\/([^/]+\/[^/]+)\/\w+\/(.*)$/s.exec(path);
    const found = this.#public(name)?.indexed.find((each) => each.path === file);
    return found ? { body: found.bytes } : NOT_FOUND;
  }

  #isThrottled() {
    if (!this.gitLimit) return false;
    if (Date.now() >= this.#gitWindow.until) this.#gitWindow = { used: 0, until: Date.now() + this.gitLimit.ms };
    return ++this.#gitWindow.used > this.gitLimit.limit;
  }

  async #git({ path, body, headers, hasToken }, method) {
    const [, name, rest] = /^\/([^/]+\/[^/]+?)(?:\.git)?(\/.*)$/.exec(path) ?? [];
    const repository = hasToken ? this.#visible(this.get(name)?.id) : this.#public(name);
    if (hasToken && !repository) return NOT_FOUND;
    if (hasToken && repository.refusesTokens) return { status: 403, body: {} };
    if (!repository || (!hasToken && method === "POST" && this.#isThrottled()))
      return { status: 401, headers: { "www-authenticate": 'Basic realm="GitHub"' }, body: {} };
    const gitDir = this.#gitDir(repository);
    const protocol = headers["git-protocol"] ?? "";
    if (rest === "/info/refs") {
      const type = "application/x-git-upload-pack-advertisement";
      return { headers: { "content-type": type }, body: await advertisement(gitDir, protocol) };
    }
    const input = headers["content-encoding"] === "gzip" ? gunzipSync(body) : body;
    const type = "application/x-git-upload-pack-result";
    return { headers: { "content-type": type }, body: await uploadPack([gitDir], protocol, input) };
  }
}

/** The launcher starts git, because a fork of this large process would cost several times as much. */
async function uploadPack(args, protocol, input) {
  const settings = ["-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true"];
  const options = {
    env: { ...GIT_ENV, GIT_PROTOCOL: protocol },
    input,
    cwd: "/",
    seconds: 120,
    maxOutputBytes: 2 ** 30,
  };
  return (await runProcess("git", [...settings, "upload-pack", "--stateless-rpc", ...args], options)).stdout;
}

const capabilities = new Map();

/** In version 2 of the protocol a server lists only its capabilities, which depend on nothing but its settings. */
async function advertisement(gitDir, protocol) {
  const advertise = () => uploadPack(["--advertise-refs", gitDir], protocol);
  if (protocol !== "version=2")
    return Buffer.concat([Buffer.from("001e# service=git-upload-pack\n0000"), await advertise()]);
  const settings = readFileSync(join(gitDir, "config"), "utf8");
  if (!capabilities.has(settings)) capabilities.set(settings, await advertise());
  return capabilities.get(settings);
}
