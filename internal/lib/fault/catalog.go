package fault

// This file is the catalog of codes. Add one where a program would act differently than on those that exist, and run
// go test ./internal/cli -update to put it in the client and the reference. A released code keeps its name and kind.
// The first code of each kind is its general one, and must stay first.

// InternalError is the code of any error that the caller can do nothing about.
var InternalError Code

// The request cannot be read.
var (
	MalformedRequest = define(Unreadable, "malformed_request",
		"The request is not well-formed HTTP, or its query or form cannot be parsed.")
	MalformedJSON = define(Unreadable, "malformed_json",
		"The body is missing, or is not JSON in UTF-8.")
	IncompleteBody = define(Unreadable, "incomplete_body",
		"The body was cut short or wrongly chunked.")
)

// The request can be read, but a value in it is not acceptable.
var (
	InvalidValue = define(Invalid, "invalid_value",
		"A value has the wrong type or form, or is not one of the choices.")
	Required = define(Invalid, "required",
		"A field is missing or empty.")
	UnknownField = define(Invalid, "unknown_field",
		"The request does not take this field or parameter.")
	DuplicateField = define(Invalid, "duplicate_field",
		"A field or parameter is given more than once.")
	IncompatibleFields = define(Invalid, "incompatible_fields",
		"A field cannot be given together with another.")
	TooLong = define(Invalid, "too_long",
		"A text is longer than its limit.")
	TooShort = define(Invalid, "too_short",
		"A text is shorter than its minimum.")
	TooManyItems = define(Invalid, "too_many_items",
		"A list has more items than its limit.")
	OutOfRange = define(Invalid, "out_of_range",
		"A number or a time is outside its range.")
	LimitReached = define(Invalid, "limit_reached",
		"There is no room for another ban, group, member, workspace, webhook, share, preset, short domain or blocked domain.")
	InvalidCursor = define(Invalid, "invalid_cursor",
		"The cursor did not come from this list.")
	IdempotencyKeyReused = define(Invalid, "idempotency_key_reused",
		"The Idempotency-Key was used for another request.")
	InvalidURL = define(Invalid, "invalid_url",
		"The destination, or a webhook's URL, is not one that this server accepts.")
	URLBlocked = define(Invalid, "url_blocked",
		"The destination's domain is on the blocklist.")
	URLAlreadyShort = define(Invalid, "url_already_short",
		"The destination is one of this server's own short URLs.")
	InvalidAlias = define(Invalid, "invalid_alias",
		"The alias has a character that it cannot have.")
	AliasReserved = define(Invalid, "alias_reserved",
		"The alias is a name that the server keeps for itself.")
	UnknownDomain = define(Invalid, "unknown_domain",
		"This server has no such short domain.")
	UnknownUser = define(Invalid, "unknown_user",
		"A field names someone who has no account.")
	InvalidRecipient = define(Invalid, "invalid_recipient",
		"The user in transfer_to cannot take over links and boards.")
	MailRefused = define(Invalid, "mail_refused",
		"The mail server has refused a mail for good.")
	PeriodClosed = define(Invalid, "period_closed",
		"A score event is in a period that has closed for good.")
	InvalidClickID = define(Invalid, "invalid_click_id",
		"A conversion's click_id is not from a link of this workspace, or has been changed.")
	ClickIDExpired = define(Invalid, "click_id_expired",
		"A conversion's click_id is more than 90 days old.")
	InvalidFile = define(Invalid, "invalid_file",
		"The file to import is damaged, or is not in a known format.")
	InvalidRow = define(Invalid, "invalid_row",
		"A row of the file to import cannot be read as a link or a score.")
	RowAdjusted = define(Invalid, "row_adjusted",
		"Only in an import's report: the row was imported, but with a change.")
	MapRequired = define(Invalid, "map_required",
		"The file's columns are unclear. Name them with map.")
	ChoiceRequired = define(Invalid, "choice_required",
		"The file's dates, numbers or codes could mean two things. Give one of the error's choices.")
	EncodingRequired = define(Invalid, "encoding_required",
		"The file is not UTF-8. Name its encoding.")
)

// The caller is not known.
var (
	CredentialsRequired = define(Unauthenticated, "credentials_required",
		"The request needs an API key or a session.")
	InvalidCredentials = define(Unauthenticated, "invalid_credentials",
		"The API key, session or password is wrong.")
	CredentialsExpired = define(Unauthenticated, "credentials_expired",
		"The API key or session has expired.")
	KeyRevoked = define(Unauthenticated, "key_revoked",
		"The API key has been revoked.")
	AccountDisabled = define(Unauthenticated, "account_disabled",
		"An administrator has disabled the account.")
	AccountLocked = define(Unauthenticated, "account_locked",
		"An administrator has locked the account.")
	TwoFactorRequired = define(Unauthenticated, "two_factor_required",
		"The session opens nothing until its user has set up a second factor.")
)

// The caller is known, but may not do this.
var (
	AdminRequired = define(Forbidden, "admin_required",
		"Only an administrator may do this.")
	RoleRequired = define(Forbidden, "role_required",
		"The caller's role in the workspace does not allow this.")
	DomainNotAllowed = define(Forbidden, "domain_not_allowed",
		"The short domain is kept to other workspaces.")
	ScopeRequired = define(Forbidden, "scope_required",
		"The API key lacks the scope for this.")
	ExceedsOwnRights = define(Forbidden, "exceeds_own_rights",
		"A key cannot be given more than its maker has.")
	WrongPassword = define(Forbidden, "wrong_password",
		"The current password is missing or wrong.")
	WrongCode = define(Forbidden, "wrong_code",
		"The code from the second factor is wrong, or has been used.")
	LocalKeyRequired = define(Forbidden, "local_key_required",
		"Only a command on the server's own machine may do this, and no API key.")
	SignUpClosed = define(Forbidden, "sign_up_closed",
		"This server takes no sign-ups.")
	EmailUnverified = define(Forbidden, "email_unverified",
		"The caller's email has yet to be verified.")
	PasswordsDisabled = define(Forbidden, "passwords_disabled",
		"This server has --no-passwords, so an account cannot have or use a password.")
	SSORefused = define(Forbidden, "sso_refused",
		"The single sign-on was cancelled or is stale, or no account may be bound to it.")
	CrossSiteForm = define(Forbidden, "cross_site_form",
		"The form was sent from another site.")
)

// What the request names does not exist, or the caller may not see it.
var (
	RouteNotFound = define(NotFound, "route_not_found",
		"There is no such route or page.")
	LinkNotFound = define(NotFound, "link_not_found",
		"There is no such link.")
	UndoNotFound = define(NotFound, "undo_not_found",
		"No bulk change with this `undo_id` has a link left that the caller may see.")
	TagNotFound = define(NotFound, "tag_not_found",
		"No link in the workspace has the tag.")
	ShareNotFound = define(NotFound, "share_not_found",
		"There is no such share.")
	PresetNotFound = define(NotFound, "preset_not_found",
		"The workspace has no UTM preset of that name.")
	BoardNotFound = define(NotFound, "board_not_found",
		"There is no such board.")
	PeriodNotFound = define(NotFound, "period_not_found",
		"The board no longer keeps this period.")
	MemberNotFound = define(NotFound, "member_not_found",
		"The member has no score in this period.")
	UserNotFound = define(NotFound, "user_not_found",
		"There is no such user.")
	WorkspaceNotFound = define(NotFound, "workspace_not_found",
		"There is no such workspace, or the caller is not a member of it.")
	MembershipNotFound = define(NotFound, "membership_not_found",
		"The user or group has no role in the workspace.")
	KeyNotFound = define(NotFound, "key_not_found",
		"There is no such API key.")
	SessionNotFound = define(NotFound, "session_not_found",
		"The user has no such session.")
	JobNotFound = define(NotFound, "job_not_found",
		"There is no such job, or it is no longer kept.")
	WebhookNotFound = define(NotFound, "webhook_not_found",
		"There is no such webhook.")
	DeliveryNotFound = define(NotFound, "delivery_not_found",
		"The webhook has no such delivery, or its log no longer has it.")
	ReportNotFound = define(NotFound, "report_not_found",
		"There is no such abuse report.")
	DomainNotFound = define(NotFound, "domain_not_found",
		"There is no such short domain, or the caller may make no links on it.")
	DomainNotBlocked = define(NotFound, "domain_not_blocked",
		"The domain is not on the blocklist.")
	TokenNotFound = define(NotFound, "token_not_found",
		"The link for set-up, a sign-up, a confirmation or a new password is used up or has expired.")
)

// The request conflicts with what is stored.
var (
	StateConflict = define(Conflict, "conflict",
		"What is stored does not allow this, or has changed since it was read.")
	AliasTaken = define(Conflict, "alias_taken",
		"Another link has the alias or code, or had it.")
	LinkNotDeleted = define(Conflict, "link_not_deleted",
		"The link is not in the bin.")
	BoardNameTaken = define(Conflict, "board_name_taken",
		"Another board has the name.")
	EmailTaken = define(Conflict, "email_taken",
		"Another account has the email.")
	SlugTaken = define(Conflict, "slug_taken",
		"Another workspace has the slug.")
	DomainTaken = define(Conflict, "domain_taken",
		"The name is a short domain or another name of one, or has links of its own.")
	WorkspaceNotEmpty = define(Conflict, "workspace_not_empty",
		"The workspace still has links or boards.")
	LastOwner = define(Conflict, "last_owner",
		"The workspace would be left without an owner.")
	KeyLimitReached = define(Conflict, "key_limit_reached",
		"The user has had as many API keys as are allowed.")
	JobFinished = define(Conflict, "job_finished",
		"The job is done or has failed, and so cannot be cancelled.")
	JobCancelled = define(Conflict, "job_cancelled",
		"The job that the request was waiting for has been cancelled.")
	WebhookDisabled = define(Conflict, "webhook_disabled",
		"The webhook is turned off, and so cannot send a delivery again.")
	RootUserProtected = define(Conflict, "root_user_protected",
		"The first account always stays an active administrator.")
)

// What the request names is no longer kept.
var (
	CursorExpired = define(Gone, "cursor_expired",
		"Some of the clicks after the cursor are no longer kept.")
)

// The request is too large.
var (
	BodyTooLarge = define(TooLarge, "body_too_large",
		"The body is larger than this route takes.")
	BatchTooLarge = define(TooLarge, "batch_too_large",
		"The batch takes too much room as it is stored. Split it.")
	FileTooLarge = define(TooLarge, "file_too_large",
		"The file to import, or a part of it, is over a limit.")
)

// The caller has to wait.
var (
	RateLimited = define(Throttled, "rate_limited",
		"The caller has done this too often. Wait for Retry-After.")
	QuotaExceeded = define(Throttled, "quota_exceeded",
		"A quota of links, redirects, boards, events or members is used up.")
	ConcurrencyLimited = define(Throttled, "concurrency_limited",
		"The caller has too many such requests under way at once.")
	BoardBacklogged = define(Throttled, "board_backlogged",
		"Score events arrive faster than the board can rank them.")
)

// The server cannot do this now. The same request may succeed later.
var (
	StoreUnavailable = define(Unavailable, "store_unavailable",
		"A database, queue or disk is out of reach, full or too slow.")
	Overloaded = define(Unavailable, "overloaded",
		"The server has more of this work than it can take.")
	Contended = define(Unavailable, "contended",
		"Too many requests are changing the same thing.")
	ShuttingDown = define(Unavailable, "shutting_down",
		"This node is stopping.")
	JobInterrupted = define(Unavailable, "job_interrupted",
		"The node that was running the job, or storing its file, has stopped.")
	ProviderUnavailable = define(Unavailable, "provider_unavailable",
		"The provider of single sign-on is out of reach, or its answer is not accepted. The log has the cause.")
	MailUnavailable = define(Unavailable, "mail_unavailable",
		"The mail server is out of reach, has refused this server's password, or takes no mail for now.")
	BoardNotReady = define(Unavailable, "board_not_ready",
		"The board is loading, catching up or being repaired.")
	BoardDamaged = define(Unavailable, "board_damaged",
		"The board's stored scores cannot be read. Restore a backup.")
)

// The request was refused before it reached a route.
var (
	MethodNotAllowed = define(WrongMethod, "method_not_allowed",
		"The route does not take this method. The header Allow lists those that it takes.")
	RequestTimeout = define(TooSlow, "request_timeout",
		"The request arrived too slowly.")
	WrongNode = define(Misdirected, "wrong_node",
		"This node does not have the role api.")
	HeadersTooLarge = define(OversizeHeader, "headers_too_large",
		"The URL and the headers together are over the limit.")
)

// The server cannot do this at all.
var (
	NotSupported = define(Unsupported, "not_supported",
		"This server, as it is configured, cannot do this.")
)
