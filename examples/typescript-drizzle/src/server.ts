import express from "express";
import { api } from "./api.js";
import { pool } from "./db.js";
import { sendError } from "./errors.js";

const app = express();
app.disable("x-powered-by");
app.get("/healthz", (_request, response) => response.json({ ok: true }));
app.use("/api", api);
app.use(sendError);

const server = app.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", (error) => {
  if (error) throw error;
});

process.once("SIGTERM", () => server.close(() => void pool.end()));
