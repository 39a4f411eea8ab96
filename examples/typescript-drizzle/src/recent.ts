import { and, desc, eq, exists, gt, ne, sql } from "drizzle-orm";
import { db } from "./db.js";
import { newestFirst } from "./history.js";
import { sessionMessages, sessions } from "./schema.js";
import { isLive } from "./sessions.js";
import { isBlank, oneLine } from "./text.js";

const MESSAGES_PER_CONVERSATION = 5;
const MESSAGE_CODE_POINTS = 500;

export type RecentConversation = { id: string; title: string; userMessages: string[] };

export async function getRecentConversationsWithUserMessages(
  userId: string,
  excludeConversationId?: string,
  sinceDate?: string,
  limit = 5,
): Promise<RecentConversation[]> {
  const userMessageOfSession = and(eq(sessionMessages.sessionId, sessions.id), eq(sessionMessages.role, "user"));
  // Unlike String.slice, left() cannot split a surrogate pair.
  const newestUserMessages = db
    .select({ content: sql`left(${sessionMessages.content}, ${MESSAGE_CODE_POINTS})` })
    .from(sessionMessages)
    .where(userMessageOfSession)
    .orderBy(...newestFirst)
    .limit(MESSAGES_PER_CONVERSATION);

  const rows = await db
    .select({ id: sessions.id, title: sessions.title, userMessages: sql<string[]>`array${newestUserMessages}` })
    .from(sessions)
    .where(
      and(
        eq(sessions.userId, userId),
        isLive,
        excludeConversationId ? ne(sessions.id, excludeConversationId) : undefined,
        sinceDate ? gt(sessions.updatedAt, sinceDate) : undefined,
        exists(db.select({ id: sessionMessages.id }).from(sessionMessages).where(userMessageOfSession)),
      ),
    )
    .orderBy(desc(sessions.updatedAt), sessions.id)
    .limit(limit);
  return rows.map((row) => ({ ...row, title: row.title && !isBlank(row.title) ? row.title : "Untitled" }));
}

export function formatRecentConversations(conversations: RecentConversation[]): string {
  if (conversations.length === 0) return "";
  return [
    "RECENT CONVERSATIONS (Last few conversations for context):",
    ...conversations.map(({ title, userMessages }) =>
      [`[${title}]`, ...userMessages.map((message) => `- ${message}`)].map(oneLine).join("\n"),
    ),
    "(Use for context continuity, but don't proactively reference unless the user brings up a related topic.)",
  ].join("\n\n");
}
