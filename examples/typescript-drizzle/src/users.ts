import { createHash } from "node:crypto";
import { eq } from "drizzle-orm";
import { db, transaction, type Queryable } from "./db.js";
import { HttpError } from "./errors.js";
import { users, type User } from "./schema.js";

export async function authenticate(authorization = ""): Promise<User> {
  const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  if (!token) throw new HttpError(401, "a bearer token is required");
  const digest = createHash("sha256").update(token).digest("hex");
  const [user] = await db.select().from(users).where(eq(users.tokenSha256, digest));
  if (!user) throw new HttpError(401, "unknown token");
  return user;
}

/**
 * Turns are dated and committed under this lock, and a fact sheet's cut-off is read under it, so no turn can be dated
 * before a cut-off and become visible after it. It is never held across a model call.
 */
export function withUserLock<T>(userId: string, work: (tx: Queryable) => Promise<T>): Promise<T> {
  return transaction(async (tx) => {
    const [user] = await tx.select({ id: users.id }).from(users).where(eq(users.id, userId)).for("no key update");
    if (!user) throw new HttpError(401, "unknown token");
    return work(tx);
  });
}
