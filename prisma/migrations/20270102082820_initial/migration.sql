-- CreateEnum
CREATE TYPE "PrincipalKind" AS ENUM ('person', 'team', 'service');

-- CreateEnum
CREATE TYPE "TeamRole" AS ENUM ('viewer', 'member', 'admin');

-- CreateEnum
CREATE TYPE "TokenKind" AS ENUM ('api', 'browser', 'link', 'enrollment', 'session');

-- CreateEnum
CREATE TYPE "HostKind" AS ENUM ('machine');

-- CreateEnum
CREATE TYPE "SessionPhase" AS ENUM ('starting', 'ready', 'exited', 'stopping', 'restarting', 'stopped');

-- CreateEnum
CREATE TYPE "GrantLevel" AS ENUM ('watch', 'drive');

-- CreateEnum
CREATE TYPE "TurnStatus" AS ENUM ('queued', 'running', 'completed', 'failed', 'cancelled');

-- CreateEnum
CREATE TYPE "ApprovalStatus" AS ENUM ('pending', 'sent', 'allowed', 'denied', 'withdrawn');

-- CreateEnum
CREATE TYPE "JobStatus" AS ENUM ('queued', 'running', 'waiting', 'succeeded', 'failed', 'cancelled');

-- CreateEnum
CREATE TYPE "JobStep" AS ENUM ('admit', 'work', 'check', 'close', 'done');

-- CreateEnum
CREATE TYPE "Review" AS ENUM ('pending', 'accepted', 'rejected');

-- CreateTable
CREATE TABLE "principals" (
    "id" TEXT NOT NULL,
    "kind" "PrincipalKind" NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "principals_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "users" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "admin" BOOLEAN NOT NULL DEFAULT false,
    "joinedAt" TIMESTAMPTZ(3),

    CONSTRAINT "users_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "teams" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,

    CONSTRAINT "teams_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "memberships" (
    "teamId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "role" "TeamRole" NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "memberships_pkey" PRIMARY KEY ("userId","teamId")
);

-- CreateTable
CREATE TABLE "tokens" (
    "id" TEXT NOT NULL,
    "kind" "TokenKind" NOT NULL,
    "hash" TEXT NOT NULL,
    "principalId" TEXT NOT NULL,
    "name" TEXT NOT NULL DEFAULT '',
    "sessionId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "lastUsedAt" TIMESTAMPTZ(3),

    CONSTRAINT "tokens_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "projects" (
    "id" TEXT NOT NULL,
    "teamId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "remote" TEXT,
    "ownerId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "projects_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "project_rules" (
    "id" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "ownerId" TEXT,
    "rule" JSONB NOT NULL,

    CONSTRAINT "project_rules_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "profiles" (
    "id" TEXT NOT NULL,
    "teamId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "settings" JSONB NOT NULL,
    "authorId" TEXT NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "profiles_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit_entries" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "actorId" TEXT,
    "teamId" TEXT,
    "action" TEXT NOT NULL,
    "targetId" TEXT NOT NULL,
    "details" JSONB NOT NULL,

    CONSTRAINT "audit_entries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "hosts" (
    "id" TEXT NOT NULL,
    "kind" "HostKind" NOT NULL,
    "ownerId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "publicKey" TEXT NOT NULL,
    "info" JSONB,
    "linkId" TEXT,
    "onlineUntil" TIMESTAMPTZ(3),
    "lastSeenAt" TIMESTAMPTZ(3),
    "revokedAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "hosts_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "commands" (
    "sessionId" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "hostId" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "payload" JSONB NOT NULL,

    CONSTRAINT "commands_pkey" PRIMARY KEY ("sessionId","seq")
);

-- CreateTable
CREATE TABLE "sessions" (
    "id" TEXT NOT NULL,
    "ownerId" TEXT NOT NULL,
    "teamId" TEXT NOT NULL,
    "hostId" TEXT NOT NULL,
    "projectId" TEXT,
    "jobId" TEXT,
    "agent" TEXT NOT NULL,
    "scripted" BOOLEAN NOT NULL DEFAULT false,
    "dir" TEXT NOT NULL,
    "label" TEXT,
    "title" TEXT,
    "profile" TEXT,
    "config" JSONB NOT NULL,
    "phase" "SessionPhase" NOT NULL,
    "activeTurnId" TEXT,
    "queuedTurns" INTEGER NOT NULL DEFAULT 0,
    "held" BOOLEAN NOT NULL DEFAULT false,
    "openApprovals" INTEGER NOT NULL DEFAULT 0,
    "conversationId" TEXT,
    "settings" JSONB,
    "usage" JSONB NOT NULL,
    "error" JSONB,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "lastSeq" INTEGER NOT NULL DEFAULT 0,
    "lastCommand" INTEGER NOT NULL DEFAULT 0,
    "decidingCommand" INTEGER NOT NULL DEFAULT 0,
    "ackedCommand" INTEGER NOT NULL DEFAULT 0,
    "cursors" JSONB NOT NULL DEFAULT '{}',
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "sessions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "session_grants" (
    "sessionId" TEXT NOT NULL,
    "principalId" TEXT NOT NULL,
    "level" "GrantLevel" NOT NULL,

    CONSTRAINT "session_grants_pkey" PRIMARY KEY ("principalId","sessionId")
);

-- CreateTable
CREATE TABLE "events" (
    "sessionId" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "body" JSONB NOT NULL,
    "size" INTEGER NOT NULL,

    CONSTRAINT "events_pkey" PRIMARY KEY ("sessionId","seq")
);

-- CreateTable
CREATE TABLE "turns" (
    "id" TEXT NOT NULL,
    "sessionId" TEXT NOT NULL,
    "promptSeq" INTEGER NOT NULL,
    "origin" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "images" JSONB NOT NULL,
    "status" "TurnStatus" NOT NULL,
    "withdrawn" BOOLEAN NOT NULL DEFAULT false,
    "result" TEXT,
    "error" JSONB,

    CONSTRAINT "turns_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "approvals" (
    "id" TEXT NOT NULL,
    "sessionId" TEXT NOT NULL,
    "request" JSONB NOT NULL,
    "status" "ApprovalStatus" NOT NULL DEFAULT 'pending',
    "answeredBy" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "approvals_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "blob_chunks" (
    "sessionId" TEXT NOT NULL,
    "blobId" TEXT NOT NULL,
    "index" INTEGER NOT NULL,
    "mimeType" TEXT,
    "data" BYTEA NOT NULL,

    CONSTRAINT "blob_chunks_pkey" PRIMARY KEY ("sessionId","blobId","index")
);

-- CreateTable
CREATE TABLE "jobs" (
    "id" TEXT NOT NULL,
    "sessionId" TEXT NOT NULL,
    "ownerId" TEXT NOT NULL,
    "prompt" TEXT NOT NULL,
    "images" JSONB NOT NULL,
    "verify" JSONB,
    "dependsOn" TEXT[],
    "limits" JSONB NOT NULL,
    "inPlace" BOOLEAN NOT NULL DEFAULT false,
    "status" "JobStatus" NOT NULL DEFAULT 'queued',
    "step" "JobStep" NOT NULL DEFAULT 'admit',
    "progress" JSONB NOT NULL,
    "result" TEXT,
    "workspace" JSONB,
    "diffstat" JSONB,
    "changes" JSONB,
    "checks" JSONB NOT NULL DEFAULT '[]',
    "review" "Review" NOT NULL DEFAULT 'pending',
    "mergingSince" TIMESTAMPTZ(3),
    "acceptance" JSONB,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "endedAt" TIMESTAMPTZ(3),

    CONSTRAINT "jobs_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "teams_name_key" ON "teams"("name");

-- CreateIndex
CREATE INDEX "memberships_teamId_idx" ON "memberships"("teamId");

-- CreateIndex
CREATE UNIQUE INDEX "tokens_hash_key" ON "tokens"("hash");

-- CreateIndex
CREATE INDEX "tokens_principalId_idx" ON "tokens"("principalId");

-- CreateIndex
CREATE INDEX "tokens_sessionId_idx" ON "tokens"("sessionId");

-- CreateIndex
CREATE UNIQUE INDEX "projects_teamId_key_key" ON "projects"("teamId", "key");

-- CreateIndex
CREATE INDEX "project_rules_projectId_idx" ON "project_rules"("projectId");

-- CreateIndex
CREATE UNIQUE INDEX "profiles_teamId_name_key" ON "profiles"("teamId", "name");

-- CreateIndex
CREATE INDEX "audit_entries_actorId_id_idx" ON "audit_entries"("actorId", "id");

-- CreateIndex
CREATE INDEX "audit_entries_targetId_id_idx" ON "audit_entries"("targetId", "id");

-- CreateIndex
CREATE INDEX "hosts_ownerId_idx" ON "hosts"("ownerId");

-- CreateIndex
CREATE INDEX "hosts_linkId_idx" ON "hosts"("linkId");

-- CreateIndex
CREATE INDEX "commands_hostId_idx" ON "commands"("hostId");

-- CreateIndex
CREATE INDEX "sessions_ownerId_id_idx" ON "sessions"("ownerId", "id");

-- CreateIndex
CREATE INDEX "sessions_hostId_phase_idx" ON "sessions"("hostId", "phase");

-- CreateIndex
CREATE INDEX "turns_sessionId_promptSeq_idx" ON "turns"("sessionId", "promptSeq");

-- CreateIndex
CREATE INDEX "approvals_sessionId_idx" ON "approvals"("sessionId");

-- CreateIndex
CREATE INDEX "approvals_status_idx" ON "approvals"("status");

-- CreateIndex
CREATE UNIQUE INDEX "jobs_sessionId_key" ON "jobs"("sessionId");

-- CreateIndex
CREATE INDEX "jobs_ownerId_id_idx" ON "jobs"("ownerId", "id");

-- CreateIndex
CREATE INDEX "jobs_ownerId_status_review_id_idx" ON "jobs"("ownerId", "status", "review", "id");

-- CreateIndex
CREATE INDEX "jobs_step_idx" ON "jobs"("step");

-- CreateIndex
CREATE INDEX "jobs_mergingSince_idx" ON "jobs"("mergingSince");

-- AddForeignKey
ALTER TABLE "users" ADD CONSTRAINT "users_id_fkey" FOREIGN KEY ("id") REFERENCES "principals"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "teams" ADD CONSTRAINT "teams_id_fkey" FOREIGN KEY ("id") REFERENCES "principals"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "memberships" ADD CONSTRAINT "memberships_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "teams"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "memberships" ADD CONSTRAINT "memberships_userId_fkey" FOREIGN KEY ("userId") REFERENCES "users"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_principalId_fkey" FOREIGN KEY ("principalId") REFERENCES "principals"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "projects" ADD CONSTRAINT "projects_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "teams"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "project_rules" ADD CONSTRAINT "project_rules_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "projects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "profiles" ADD CONSTRAINT "profiles_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "teams"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "hosts" ADD CONSTRAINT "hosts_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "principals"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "commands" ADD CONSTRAINT "commands_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "commands" ADD CONSTRAINT "commands_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "hosts"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "principals"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "teams"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "hosts"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "projects"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "session_grants" ADD CONSTRAINT "session_grants_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "session_grants" ADD CONSTRAINT "session_grants_principalId_fkey" FOREIGN KEY ("principalId") REFERENCES "principals"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "events" ADD CONSTRAINT "events_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "turns" ADD CONSTRAINT "turns_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "approvals" ADD CONSTRAINT "approvals_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "blob_chunks" ADD CONSTRAINT "blob_chunks_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "jobs" ADD CONSTRAINT "jobs_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Roles. They belong to the whole cluster, so another Covey may have made them, even just now.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['covey_app', 'covey_system'] LOOP
        BEGIN
            IF to_regrole(name) IS NULL THEN
                EXECUTE format('CREATE ROLE %I NOLOGIN NOSUPERUSER NOBYPASSRLS', name);
            END IF;
            IF NOT pg_has_role(name, 'USAGE') THEN
                EXECUTE format('GRANT %I TO CURRENT_USER', name);
            END IF;
        EXCEPTION WHEN duplicate_object OR unique_violation THEN
            NULL;
        END;
    END LOOP;
END $$;

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        'principals', 'users', 'teams', 'memberships', 'tokens', 'projects', 'project_rules',
        'profiles', 'audit_entries', 'hosts', 'commands', 'sessions', 'session_grants', 'events',
        'turns', 'approvals', 'blob_chunks', 'jobs'
    ] LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', name);
        EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %I TO covey_app, covey_system', name);
        EXECUTE format('CREATE POLICY system ON %I TO covey_system USING (true)', name);
    END LOOP;
END $$;

-- The audit log and timelines only grow.
REVOKE UPDATE, DELETE ON "audit_entries", "events" FROM covey_app, covey_system;
GRANT USAGE ON SEQUENCE "audit_entries_id_seq" TO covey_app, covey_system;

-- Who is acting. Policies call these as (SELECT f()), so that each runs once per query. Those that
-- read tables run as the owner, or the policies on those tables would call themselves.
CREATE FUNCTION covey_me() RETURNS text LANGUAGE sql STABLE
RETURN nullif(current_setting('covey.principal', true), '');

CREATE FUNCTION covey_my_session() RETURNS text LANGUAGE sql STABLE
RETURN nullif(current_setting('covey.session', true), '');

CREATE FUNCTION covey_is_admin() RETURNS boolean LANGUAGE sql STABLE SECURITY DEFINER
RETURN EXISTS (SELECT FROM "users" WHERE "id" = covey_me() AND "admin");

CREATE FUNCTION covey_my_teams(at_least "TeamRole") RETURNS SETOF text
LANGUAGE sql STABLE SECURITY DEFINER ROWS 5
BEGIN ATOMIC
    SELECT "teamId" FROM "memberships" WHERE "userId" = covey_me() AND "role" >= at_least;
END;

CREATE FUNCTION covey_granted_sessions(at_least "GrantLevel") RETURNS SETOF text
LANGUAGE sql STABLE SECURITY DEFINER ROWS 5
BEGIN ATOMIC
    SELECT "sessionId" FROM "session_grants"
    WHERE "level" >= at_least AND "principalId" IN (
        SELECT covey_me()
        UNION ALL
        SELECT covey_my_teams(CASE at_least WHEN 'drive' THEN 'member' ELSE 'viewer' END::"TeamRole")
    );
END;

CREATE POLICY admin ON "principals" TO covey_app USING ((SELECT covey_is_admin()));

CREATE POLICY admin ON "users" TO covey_app USING ((SELECT covey_is_admin()));
CREATE POLICY read ON "users" FOR SELECT TO covey_app
    USING ("id" = (SELECT covey_me()) OR "id" IN (SELECT "userId" FROM "memberships"));

CREATE POLICY admin ON "teams" TO covey_app USING ((SELECT covey_is_admin()));
CREATE POLICY read ON "teams" FOR SELECT TO covey_app
    USING ("id" IN (SELECT covey_my_teams('viewer')));

CREATE POLICY admin ON "memberships" TO covey_app
    USING ((SELECT covey_is_admin()) OR "teamId" IN (SELECT covey_my_teams('admin')));
CREATE POLICY read ON "memberships" FOR SELECT TO covey_app
    USING ("teamId" IN (SELECT covey_my_teams('viewer')));

CREATE POLICY own ON "tokens" TO covey_app USING ("principalId" = (SELECT covey_me()));
-- An admin may hand out a link only for somebody who has never signed in.
CREATE POLICY invite ON "tokens" TO covey_app
    USING ("kind" = 'link' AND (SELECT covey_is_admin())
        AND "principalId" IN (SELECT "id" FROM "users" WHERE "joinedAt" IS NULL));

CREATE POLICY read ON "projects" FOR SELECT TO covey_app
    USING ("teamId" IN (SELECT covey_my_teams('viewer'))
        AND ("ownerId" IS NULL OR "ownerId" = (SELECT covey_me())));
CREATE POLICY add ON "projects" FOR INSERT TO covey_app
    WITH CHECK ("teamId" IN (SELECT covey_my_teams('member')));

-- A team's rules go on binding the sessions of somebody who has left it.
CREATE POLICY read ON "project_rules" FOR SELECT TO covey_app
    USING ("ownerId" IS NULL AND (
        EXISTS (SELECT FROM "projects" p WHERE p."id" = "projectId")
        OR EXISTS (SELECT FROM "sessions" s WHERE s."projectId" = "project_rules"."projectId")));
CREATE POLICY own ON "project_rules" TO covey_app USING ("ownerId" = (SELECT covey_me()));
CREATE POLICY admin ON "project_rules" TO covey_app
    USING ("ownerId" IS NULL AND EXISTS (
        SELECT FROM "projects" p
        WHERE p."id" = "projectId" AND p."teamId" IN (SELECT covey_my_teams('admin'))));

CREATE POLICY read ON "profiles" FOR SELECT TO covey_app
    USING ("teamId" IN (SELECT covey_my_teams('viewer')));
CREATE POLICY write ON "profiles" TO covey_app
    USING ("teamId" IN (SELECT covey_my_teams('admin'))
        OR ("authorId" = (SELECT covey_me()) AND "teamId" IN (SELECT covey_my_teams('member'))));

CREATE POLICY read ON "audit_entries" FOR SELECT TO covey_app
    USING ("actorId" = (SELECT covey_me()) OR (SELECT covey_is_admin()));
CREATE POLICY add ON "audit_entries" FOR INSERT TO covey_app
    WITH CHECK ("actorId" = (SELECT covey_me()));

CREATE POLICY own ON "hosts" TO covey_app USING ("ownerId" = (SELECT covey_me()));

CREATE POLICY read ON "sessions" FOR SELECT TO covey_app
    USING ("ownerId" = (SELECT covey_me())
        OR "id" = (SELECT covey_my_session())
        OR "ownerId" IN (SELECT covey_my_teams('viewer'))
        OR "id" IN (SELECT covey_granted_sessions('watch')));
CREATE POLICY add ON "sessions" FOR INSERT TO covey_app
    WITH CHECK ("ownerId" = (SELECT covey_me())
        AND "teamId" IN (SELECT covey_my_teams('member'))
        AND EXISTS (SELECT FROM "hosts" h WHERE h."id" = "hostId"));
-- Locking a session needs this policy too, and every change to a session starts with its lock.
CREATE POLICY drive ON "sessions" FOR UPDATE TO covey_app
    USING ("ownerId" = (SELECT covey_me())
        OR "ownerId" IN (SELECT covey_my_teams('member'))
        OR "id" IN (SELECT covey_granted_sessions('drive')));

CREATE POLICY own ON "session_grants" TO covey_app
    USING (EXISTS (
        SELECT FROM "sessions" s WHERE s."id" = "sessionId" AND s."ownerId" = (SELECT covey_me())));

-- What belongs to a session is read by those who see it, and written by those who drive it.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['commands', 'events', 'turns', 'approvals', 'blob_chunks', 'jobs'] LOOP
        EXECUTE format($policy$
            CREATE POLICY read ON %I FOR SELECT TO covey_app
                USING (EXISTS (SELECT FROM "sessions" s WHERE s."id" = "sessionId"))
        $policy$, name);
        EXECUTE format($policy$
            CREATE POLICY drive ON %I TO covey_app
                USING (EXISTS (
                    SELECT FROM "sessions" s
                    WHERE s."id" = "sessionId" AND (s."ownerId" = (SELECT covey_me())
                        OR s."ownerId" IN (SELECT covey_my_teams('member'))
                        OR s."id" IN (SELECT covey_granted_sessions('drive')))))
        $policy$, name);
    END LOOP;
END $$;
