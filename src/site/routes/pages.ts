import formbody from "@fastify/formbody";
import type { FastifyInstance, FastifyReply } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import { z } from "zod";
import { readPackageFile } from "../../support/package-files.js";
import { oneOrMore } from "../../support/validate.js";
import { clientOf } from "../address.js";
import { HttpError } from "../http-error.js";
import { boardQuery, categorySchema, type Site } from "../site.js";
import { boardView } from "../views/board.js";
import { methodView } from "../views/method.js";
import { skillView } from "../views/skill.js";
import { addressView, lookupView, progressView } from "../views/submit.js";

const params = z.object({ id: z.string() });
const ASSETS = {
  "/site.css": ["text/css", "page.css", "site.css"],
  "/site.js": ["text/javascript", "site.js"],
  "/icon.svg": ["image/svg+xml", "icon.svg"],
};

/** The pages. Every form works without a script, and leads to an address that can be shared. */
export function addPages(server: FastifyInstance, site: Site): void {
  const { submissions } = site;
  const app = server.withTypeProvider<ZodTypeProvider>();
  const show = (reply: FastifyReply, page: string): FastifyReply => reply.type("text/html; charset=utf-8").send(page);
  app.register(formbody);
  for (const [path, [type, ...files]] of Object.entries(ASSETS)) {
    const content = files.map((name) => readPackageFile(`data/page/${name}`)).join("\n");
    app.get(path, async (_, reply) =>
      reply.type(`${type}; charset=utf-8`).header("cache-control", "max-age=600").send(content),
    );
  }
  /** A refusal shows the same form again, as it was filled in. */
  const orAgain = async (
    reply: FastifyReply,
    act: () => Promise<string>,
    form: (problem: string) => string,
  ): Promise<FastifyReply> => {
    try {
      return reply.redirect(await act(), 303);
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      if (error.retryAfter) reply.header("retry-after", error.retryAfter);
      return show(reply.code(error.status), form(error.message));
    }
  };

  app.get("/", { schema: { querystring: boardQuery } }, async ({ query }, reply) =>
    show(reply, boardView(site, query)),
  );
  app.get("/method", async (_, reply) => show(reply, methodView(site)));
  app.get("/submit", async (_, reply) => show(reply, addressView(site)));
  app.post("/submit", { schema: { body: z.object({ url: z.string() }) } }, ({ body: { url }, ip }, reply) =>
    orAgain(
      reply,
      async () => `/lookups/${await submissions.lookUp(url, clientOf(ip))}`,
      (problem) => addressView(site, url, problem),
    ),
  );
  app.get("/lookups/:id", { schema: { params } }, async ({ params: { id } }, reply) =>
    show(reply, lookupView(site, id)),
  );
  const chosen = z.object({ paths: oneOrMore(z.string()).optional(), category: z.string().default("") });
  app.post(
    "/lookups/:id",
    { schema: { params, body: chosen } },
    ({ params: { id }, body: { paths = [], category }, ip }, reply) =>
      orAgain(
        reply,
        async () => {
          const { data, error } = categorySchema.safeParse(category);
          if (error) throw new HttpError(400, "invalid_request", `The category ${error.issues[0]?.message}.`);
          const jobs = await submissions.submit(id, paths, data, clientOf(ip));
          return `/progress?${jobs.map((job) => `job=${job}`).join("&")}`;
        },
        (problem) => lookupView(site, id, { paths, category, problem }),
      ),
  );
  app.get(
    "/progress",
    { schema: { querystring: z.object({ job: oneOrMore(z.string()) }) } },
    async ({ query }, reply) => show(reply, progressView(site, query.job)),
  );
  app.get("/skills/:id", { schema: { params } }, async ({ params: { id }, protocol, host }, reply) =>
    show(reply, skillView(site, id, site.publicUrl ?? `${protocol}://${host}`)),
  );
  app.post("/skills/:id/check", { schema: { params } }, async ({ params: { id }, ip }, reply) =>
    reply.redirect(`/lookups/${await submissions.recheck(id, clientOf(ip))}`, 303),
  );
}
