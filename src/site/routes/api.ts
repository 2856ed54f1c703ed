import swagger from "@fastify/swagger";
import type { FastifyInstance } from "fastify";
import { jsonSchemaTransform, type ZodTypeProvider } from "fastify-type-provider-zod";
import { z } from "zod";
import { TOOL } from "../../support/package-files.js";
import { clientOf } from "../address.js";
import { JOB_STATUSES } from "../database/jobs.js";
import { type Check, checkSchema, type LookupResult, lookupResultSchema, skillSchema } from "../records.js";
import { boardPage, boardQuery, categorySchema, HISTORY_SHOWN, type Site } from "../site.js";
import { badge } from "../views/badge.js";

const params = z.object({ id: z.string() });
const refused = { "4xx": z.object({ error: z.string(), message: z.string() }) };
const jobSchema = z.object({
  id: z.string(),
  status: z.enum(JOB_STATUSES),
  position: z.number().optional().describe("In the queue; 1 is next"),
  stage: z.string().optional(),
  result: z.union([lookupResultSchema, checkSchema]).optional(),
  reused: z.boolean().optional(),
  error: z.string().optional(),
  message: z.string().optional(),
});

export async function addApi(server: FastifyInstance, site: Site): Promise<void> {
  const { store, submissions } = site;
  await server.register(swagger, {
    openapi: { openapi: "3.1.0", info: { title: TOOL.name, version: TOOL.version } },
    transform: (route) =>
      route.url.startsWith("/api/") ? jsonSchemaTransform(route) : { url: route.url, schema: { hide: true } },
  });
  const app = server.withTypeProvider<ZodTypeProvider>();

  app.post("/api/v1/lookups", {
    schema: {
      summary: "Pin a repository and list its skills",
      body: z.object({ url: z.string() }),
      response: { 202: z.object({ job: z.string() }), ...refused },
    },
    handler: async ({ body, ip }, reply) =>
      reply.code(202).send({ job: await submissions.lookUp(body.url, clientOf(ip)) }),
  });
  app.post("/api/v1/submissions", {
    schema: {
      summary: "Check skills that a look-up found",
      body: z.object({ lookup: z.string(), paths: z.array(z.string()), category: categorySchema.optional() }),
      response: { 202: z.object({ jobs: z.array(z.string()) }), ...refused },
    },
    handler: async ({ body: { lookup, paths, category }, ip }, reply) =>
      reply.code(202).send({ jobs: await submissions.submit(lookup, paths, category, clientOf(ip)) }),
  });
  app.get("/api/v1/jobs/:id", {
    schema: { summary: "A job's status and result", params, response: { 200: jobSchema, ...refused } },
    handler: async (request) => {
      const { stage, result, ...job } = submissions.job(request.params.id);
      return { ...job, stage: stage ?? undefined, result: result as LookupResult | Check | undefined };
    },
  });
  app.get("/api/v1/skills", {
    schema: {
      summary: "A page of the board",
      querystring: boardQuery,
      response: {
        200: z.object({
          skills: z.array(skillSchema),
          next: z.string().nullable(),
          count: z.number().describe("Of all that match, up to 1,000"),
        }),
        ...refused,
      },
    },
    handler: async ({ query }) => boardPage(site, query),
  });
  app.get("/api/v1/skills/:id", {
    schema: {
      summary: "A skill, with its checks from the newest",
      params,
      response: { 200: skillSchema.extend({ history: z.array(checkSchema) }), ...refused },
    },
    handler: async ({ params: { id } }) => {
      const skill = store.ranked(submissions.skill(id));
      return { ...skill, history: store.skills.history(skill.id, HISTORY_SHOWN) };
    },
  });
  app.get("/api/v1/skills/:id/badge.svg", {
    schema: { summary: "A badge with the quality score", params },
    handler: async ({ params: { id } }, reply) => {
      // A README shows a broken image for an error, so a skill that has left gets a badge that says so.
      const picture = badge(store.skills.follow(id));
      return reply.type("image/svg+xml").header("cache-control", "max-age=300").send(picture);
    },
  });
  app.get("/api/v1/openapi.json", { schema: { summary: "This description" } }, async () => server.swagger());
  app.get("/healthz", async () => ({ ok: true, jobs: store.jobs.active().length }));
}
