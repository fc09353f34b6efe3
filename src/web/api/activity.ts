// Sessions and statements. With authentication on, users see their own, and administrators all.
import { mayManage } from '../../core/settings/access.js';
import { shortened } from '../../core/shortened.js';
import { HttpRefusal } from '../../session/auth/authenticator.js';
import type { Call } from './call.js';

const LISTED_TEXT_LENGTH = 300;

export const activity: Call<'activity'> = (_, { sessions, user }) => {
  const isShown = (item: { readonly user: string }) => mayManage(sessions.settings, user, item.user);
  const open = sessions.openSessions.map(({ id, state, openedAt, lastUsedAt, operations }) => ({
    ...{ id, user: state.user, database: state.database, openedAt, lastUsedAt, operations: operations.size },
  }));
  const statements = sessions.register.list().map((summary) => ({
    ...summary,
    text: shortened(summary.text, LISTED_TEXT_LENGTH),
    error: summary.error && shortened(summary.error, LISTED_TEXT_LENGTH),
    steps: summary.steps.map((step) => ({ ...step, plan: [] })),
  }));
  return { now: Date.now(), sessions: open.filter(isShown), statements: statements.filter(isShown) };
};

export const statement: Call<'statement'> = (field, { sessions, user }) => {
  const summary = sessions.register.find(field('queryId'));
  if (!summary || !mayManage(sessions.settings, user, summary.user))
    throw new HttpRefusal(404, 'The server does not remember this statement.');
  return { ...summary, now: Date.now() };
};

export const cancel: Call<'cancel'> = (field, { sessions, user }) => ({
  stopped: sessions.register.cancel(field('queryId'), user),
});
