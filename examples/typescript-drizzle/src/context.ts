import { and, eq, gt, sql } from "drizzle-orm";
import { db, rfc3339 } from "./db.js";
import { getLatestFactSheet } from "./facts.js";
import { formatRecentConversations, getRecentConversationsWithUserMessages } from "./recent.js";
import { documents, events, type ChatMessage, type User } from "./schema.js";
import { isBlank, oneLine } from "./text.js";

const UPCOMING_EVENTS = 5;

/** Puts what is known about the user before a conversation's messages. Later blocks take precedence. */
export async function injectContextMessages(
  user: User,
  sessionId: string,
  conversation: ChatMessage[],
): Promise<ChatMessage[]> {
  // One read gives both the facts and the cut-off, so that a new sheet cannot come between them.
  const sheet = await getLatestFactSheet(user.id);
  const [upcoming, recent, attached] = await Promise.all([
    getUpcomingEvents(user.id),
    getRecentConversationsWithUserMessages(user.id, sessionId, sheet?.createdAt),
    getDocuments(sessionId),
  ]);

  const blocks = [
    section("UPCOMING EVENTS", bullets(upcoming.map(({ title, startsAt }) => `${startsAt}: ${title}`))),
    section("USER TIMEZONE", user.timezone),
    formatRecentConversations(recent),
    section("FACTS ABOUT THE USER", bullets((sheet?.facts ?? []).map(({ category, fact }) => `${category}: ${fact}`))),
    section("USER MEMORY", user.memory),
    ...attached.map(({ title, content }) => section(`DOCUMENT (${oneLine(title)})`, content)),
  ];
  return [...blocks.filter(Boolean).flatMap(acknowledged), ...conversation];
}

const section = (heading: string, body: string | null) => (body && !isBlank(body) ? `${heading}:\n${body}` : "");

const bullets = (items: string[]) => items.map((item) => `- ${oneLine(item)}`).join("\n");

const acknowledged = (block: string): ChatMessage[] => [
  { role: "user", content: block },
  { role: "assistant", content: "Noted." },
];

const getUpcomingEvents = (userId: string) =>
  db
    .select({ title: events.title, startsAt: rfc3339(events.startsAt) })
    .from(events)
    .where(and(eq(events.userId, userId), gt(events.startsAt, sql`now()`)))
    .orderBy(events.startsAt, events.id)
    .limit(UPCOMING_EVENTS);

const getDocuments = (sessionId: string) =>
  db.select().from(documents).where(eq(documents.sessionId, sessionId)).orderBy(documents.createdAt, documents.id);
