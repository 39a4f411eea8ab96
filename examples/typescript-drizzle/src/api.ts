import express, { type RequestHandler } from "express";
import { HttpError } from "./errors.js";
import { regenerateFactSheet } from "./facts.js";
import { clearSessionHistory, getSessionHistory } from "./history.js";
import * as input from "./input.js";
import { getRecentConversationsWithUserMessages } from "./recent.js";
import type { User } from "./schema.js";
import { createSession, deleteSession, requireLiveSession } from "./sessions.js";
import { takeTurn } from "./turn.js";
import { authenticate } from "./users.js";

declare global {
  namespace Express {
    interface Locals {
      user: User;
    }
  }
}

// Mounted per route, because 401, 404 and 410 come before 413 and 400.
const jsonBody = express.json({ limit: 256 * 1024, type: () => true });

const liveSession: RequestHandler<{ id: string }> = async (request, response, next) => {
  await requireLiveSession(response.locals.user.id, request.params.id);
  next();
};

export const api = express.Router();

api.use(async (request, response, next) => {
  response.locals.user = await authenticate(request.get("Authorization"));
  next();
});

api.param("id", (_request, _response, next, id) => {
  if (!input.id.safeParse(id).success) throw new HttpError(404, "no such session");
  next();
});

api.post("/sessions", jsonBody, async (request, response) => {
  const { title } = input.sessionBody.parse(request.body);
  response.status(201).json({ id: await createSession(response.locals.user.id, title) });
});

api.delete("/sessions/:id", async (request, response) => {
  await deleteSession(response.locals.user.id, request.params.id);
  response.status(204).end();
});

api.post("/sessions/:id/messages", liveSession, jsonBody, async (request, response) => {
  const { content } = input.messageBody.parse(request.body);
  const idempotencyKey = input.idempotencyKey.parse(request.get("Idempotency-Key"));
  const reply = await takeTurn(response.locals.user, { sessionId: request.params.id, content, idempotencyKey });
  response.json({ reply });
});

api.get("/sessions/:id/history", liveSession, async (request, response) => {
  const { maxMessages, tokenBudget } = input.historyQuery.parse(request.query);
  response.json({ messages: await getSessionHistory(request.params.id, maxMessages, tokenBudget) });
});

api.delete("/sessions/:id/history", liveSession, async (request, response) => {
  await clearSessionHistory(request.params.id);
  response.json({ cleared: true, sessionId: request.params.id });
});

api.get("/recent-conversations", async (request, response) => {
  const { excludeConversationId, sinceDate, limit } = input.recentQuery.parse(request.query);
  const userId = response.locals.user.id;
  const conversations = await getRecentConversationsWithUserMessages(userId, excludeConversationId, sinceDate, limit);
  response.json({ conversations });
});

api.post("/fact-sheets", async (_request, response) => {
  response.status(201).json(await regenerateFactSheet(response.locals.user.id));
});
