import Fastify, { type FastifyError, type FastifyInstance } from "fastify";
import { hasZodFastifySchemaValidationErrors, serializerCompiler, validatorCompiler } from "fastify-type-provider-zod";
import { messageOf, UsageError } from "../../support/errors.js";
import { HttpError } from "../http-error.js";
import type { Site } from "../site.js";
import { errorPage } from "../views/layout.js";
import { addApi } from "./api.js";
import { addPages } from "./pages.js";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-cache",
};

export async function createApp(
  site: Site,
  trustProxy: string[],
  log: (line: string) => void,
): Promise<FastifyInstance> {
  const { bodyBytes, requestSeconds, connections } = site.limits;
  const requestTimeout = Math.ceil(requestSeconds * 1000);
  let app: FastifyInstance;
  try {
    app = Fastify({
      bodyLimit: bodyBytes,
      requestTimeout,
      http: {
        requestTimeout,
        headersTimeout: requestTimeout,
        connectionsCheckingInterval: Math.min(requestTimeout, 1000),
      },
      connectionTimeout: 2 * requestTimeout + 1000,
      forceCloseConnections: true,
      trustProxy: trustProxy.length > 0 && trustProxy,
    });
  } catch (error) {
    throw new UsageError(`--trust-proxy takes addresses or ranges, such as 10.0.0.0/8 (${messageOf(error)}).`);
  }
  app.server.maxConnections = connections;
  app.setValidatorCompiler(validatorCompiler).setSerializerCompiler(serializerCompiler);
  // A page on another site may post plain text without asking.
  app.removeContentTypeParser("text/plain");
  app.addHook("onRequest", async (request, reply) => {
    reply.headers(HEADERS);
    if (request.method === "POST" && ["cross-site", "same-site"].includes(String(request.headers["sec-fetch-site"])))
      throw new HttpError(403, "cross_site", "Another site cannot submit on your behalf. Use the form on this one.");
  });
  // The route's pattern is logged, and neither the client nor anything that it wrote.
  app.addHook("onResponse", async ({ method, routeOptions }, { statusCode, elapsedTime }) => {
    if (method !== "GET" || statusCode >= 500)
      log(`${method} ${routeOptions.url ?? "(no route)"} ${statusCode} ${elapsedTime.toFixed(0)} ms`);
  });
  app.setNotFoundHandler(() => {
    throw new HttpError(404, "not_found", "There is no such page.");
  });
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const refusal = refusalOf(error, bodyBytes);
    if (refusal.status === 500) log(`Error: ${error.message}`);
    if (refusal.retryAfter) reply.header("retry-after", refusal.retryAfter);
    reply.code(refusal.status);
    if (request.url.startsWith("/api/")) return reply.send({ error: refusal.code, message: refusal.message });
    const isMistyped = hasZodFastifySchemaValidationErrors(error);
    const mistyped = new HttpError(
      400,
      "invalid_request",
      "Part of that address or form is not what this page takes. Start again from the board.",
    );
    return reply.type("text/html; charset=utf-8").send(errorPage(isMistyped ? mistyped : refusal));
  });
  await addApi(app, site);
  await app.register(async (pages) => addPages(pages, site));
  return app;
}

function refusalOf(error: FastifyError, bodyBytes: number): HttpError {
  if (error instanceof HttpError) return error;
  const { statusCode = 500, message } = error;
  if (hasZodFastifySchemaValidationErrors(error)) return new HttpError(400, "invalid_request", message);
  if (statusCode === 413) return new HttpError(413, "too_large", `A request may have ${bodyBytes} bytes at most.`);
  if (statusCode === 415) return new HttpError(415, "not_json", "Send JSON, with the content type application/json.");
  return statusCode < 500
    ? new HttpError(statusCode, "invalid_request", message)
    : new HttpError(500, "internal", "Something went wrong on this site.");
}
