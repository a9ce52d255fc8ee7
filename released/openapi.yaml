components:
  schemas:
    AddedMember:
      additionalProperties: false
      properties:
        email:
          type: string
        invitation:
          $ref: "#/components/schemas/PasswordLink"
          description: "For someone who had no account: pass it on to them. If the server sends mail, only an administrator gets it."
        mailed:
          description: Whether an invitation is being mailed to them.
          type: boolean
        name:
          type: string
        role:
          enum:
            - viewer
            - editor
            - owner
          type: string
        status:
          description: "invited: has yet to sign in. unverified: gets the role once their email is verified."
          enum:
            - active
            - invited
            - unverified
            - locked
          type: string
      required:
        - email
        - name
        - role
        - status
      type: object
    Allow:
      additionalProperties: false
      properties:
        groups:
          description: Up to 100. Naming a group creates it.
          items:
            type: string
          type:
            - array
            - "null"
        users:
          description: The emails of up to 200 users of this server.
          items:
            type: string
          type:
            - array
            - "null"
      type: object
    AllowPatch:
      additionalProperties: false
      properties:
        groups:
          items:
            type: string
          type:
            - array
            - "null"
        users:
          items:
            type: string
          type:
            - array
            - "null"
      type:
        - object
        - "null"
    AuditEntry:
      additionalProperties: false
      properties:
        action:
          examples:
            - link.edit
          type: string
        at:
          format: date-time
          type: string
        details:
          description: For people to read; its form may change.
          type: string
        id:
          format: int64
          type: integer
        key_id:
          description: Null for a sign-in, or the server's own command line.
          format: int64
          type:
            - integer
            - "null"
        subject:
          type: string
        user:
          description: Their email at the time.
          type: string
        user_id:
          description: Null for someone who was signing up.
          format: int64
          type:
            - integer
            - "null"
      required:
        - id
        - at
        - user_id
        - user
        - key_id
        - action
        - subject
        - details
      type: object
    AuditPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/AuditEntry"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    Ban:
      additionalProperties: false
      properties:
        member:
          type: string
      required:
        - member
      type: object
    BanPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Ban"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    Block:
      additionalProperties: false
      properties:
        created_at:
          format: date-time
          type: string
        domain:
          type: string
      required:
        - domain
        - created_at
      type: object
    BlockPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Block"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    BlockStatus:
      additionalProperties: false
      properties:
        blocked_by:
          description: The domain itself, or one above it, that is on the blocklist; null if there is none.
          type:
            - string
            - "null"
      required:
        - blocked_by
      type: object
    Blocked:
      additionalProperties: false
      properties:
        added:
          description: How many were not blocked before.
          format: int64
          type: integer
      required:
        - added
      type: object
    Board:
      additionalProperties: false
      properties:
        created_at:
          format: date-time
          type: string
        grace:
          description: Null if its periods stay open.
          type:
            - string
            - "null"
        name:
          type: string
        operator:
          enum:
            - sum
            - best
            - set
          type: string
        order:
          enum:
            - desc
            - asc
          type: string
        period:
          enum:
            - all
            - day
            - week
            - month
          type: string
        public:
          type: boolean
        ties:
          enum:
            - first
            - shared
          type: string
        tz:
          type: string
        workspace:
          description: The slug of its workspace, or personal.
          type: string
      required:
        - name
        - operator
        - order
        - ties
        - period
        - tz
        - grace
        - public
        - created_at
        - workspace
      type: object
    BoardPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Board"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    BoardPatch:
      additionalProperties: false
      properties:
        grace:
          description: Null keeps the open periods open. Nothing reopens a closed one.
          type:
            - string
            - "null"
        public:
          type:
            - boolean
            - "null"
        workspace:
          description: A slug, or personal. Moves the board there, if you are an editor in both and it fits the quotas there.
          type: string
      type: object
    BoardUsage:
      additionalProperties: false
      properties:
        board_quota:
          description: 0 is no limit.
          format: int64
          type: integer
        boards:
          format: int64
          type: integer
        member_quota:
          description: 0 is no limit.
          format: int64
          type: integer
        members:
          description: Of all of those boards, over all kept periods.
          format: int64
          type: integer
      required:
        - boards
        - board_quota
        - members
        - member_quota
      type: object
    Brand:
      additionalProperties: false
      properties:
        color:
          examples:
            - "#0a66c2"
          type: string
        logo:
          description: The address at which it is served.
          type: string
        name:
          type: string
      type: object
    BrandPatch:
      additionalProperties: false
      properties:
        color:
          description: "Such as #0a66c2."
          type:
            - string
            - "null"
        logo:
          description: "A PNG, JPEG, GIF or WebP as a data: URL, or the address that an answer has given."
          type:
            - string
            - "null"
        name:
          description: Up to 100 characters.
          type:
            - string
            - "null"
      type:
        - object
        - "null"
    BulkChange:
      additionalProperties: false
      properties:
        action:
          description: What to do to each link.
          enum:
            - add_tag
            - remove_tag
            - replace_tag
            - never_expire
            - disable
            - enable
            - move
            - delete
            - restore
            - erase
          type: string
        all:
          description: Must be true if there is no q, tags, state or codes.
          type: boolean
        codes:
          description: "In place of the filters: up to 1,000 links of one workspace."
          items:
            type: string
          type:
            - array
            - "null"
        domain:
          description: The domain of the codes, unless it is the main one.
          type: string
        new_tag:
          description: "For replace_tag: the tag that takes its place."
          type: string
        q:
          description: Words, each of which must be in the code, the URL, the title or a tag.
          type: string
        state:
          enum:
            - active
            - scheduled
            - expired
            - exhausted
            - disabled
            - deleted
          type: string
        tag:
          description: The tag to add, remove or replace.
          type: string
        tags:
          description: Tags that the links must all have.
          items:
            type: string
          type:
            - array
            - "null"
        to:
          description: "For move: the slug of a workspace, or personal."
          type: string
        user:
          description: "For an administrator: the email of the user whose links to change."
          type: string
      required:
        - action
      type: object
    BulkProblem:
      additionalProperties: false
      properties:
        code:
          type: string
        field:
          type: string
        message:
          type: string
      required:
        - code
        - message
      type: object
    BulkResult:
      additionalProperties: false
      properties:
        changed:
          format: int64
          type: integer
        failed:
          format: int64
          type: integer
        more:
          type: boolean
        obstacles:
          additionalProperties:
            format: int64
            type: integer
          type: object
        problems:
          items:
            $ref: "#/components/schemas/BulkProblem"
          type:
            - array
            - "null"
        skipped:
          format: int64
          type: integer
        skipped_codes:
          items:
            type: string
          type:
            - array
            - "null"
        unchanged:
          format: int64
          type: integer
        undo_id:
          type: string
      required:
        - changed
        - unchanged
        - failed
      type: object
    Certificate:
      additionalProperties: false
      properties:
        error:
          description: Why the last attempt to get one has failed.
          type: string
        expires_at:
          description: Null until there is one.
          format: date-time
          type:
            - string
            - "null"
        state:
          description: After a failure, an older certificate goes on until it expires.
          enum:
            - pending
            - valid
            - failed
            - expired
          type: string
      required:
        - state
        - expires_at
      type: object
    ChannelLinks:
      additionalProperties: false
      properties:
        link:
          $ref: "#/components/schemas/NewLink"
          description: What the links have in common. An alias or a title gets each channel's name after it.
        presets:
          description: The names of UTM presets, each of which is a channel.
          items:
            type: string
          type:
            - array
            - "null"
        sources:
          description: Further channels, each of which is only a utm_source.
          items:
            type: string
          type:
            - array
            - "null"
        utm_campaign:
          description: For every link, in place of its preset's.
          type: string
      required:
        - link
      type: object
    Choice:
      additionalProperties: false
      properties:
        label:
          description: What it means, for people.
          type: string
        value:
          type: string
      required:
        - value
        - label
      type: object
    Click:
      additionalProperties: false
      properties:
        at:
          format: date-time
          type: string
        bot:
          type: boolean
        browser:
          description: Empty for a bot.
          type: string
        code:
          description: Empty once the link has been erased.
          type: string
        country:
          description: Such as DE, or (unknown).
          type: string
        device:
          description: Empty for a bot.
          type: string
        domain:
          description: Empty once the link has been erased.
          type: string
        id:
          description: Unique, and never changes. It is also the cursor for the clicks after this one.
          type: string
        referrer:
          description: A host, (direct), or (other) for anything else. Empty for a bot.
          type: string
        system:
          description: Empty for a bot.
          type: string
      required:
        - id
        - at
        - code
        - domain
        - country
        - referrer
        - browser
        - system
        - device
        - bot
      type: object
    ClickBatch:
      additionalProperties: false
      properties:
        items:
          description: From 1 to 1,000, oldest first.
          items:
            $ref: "#/components/schemas/Click"
          type: array
      required:
        - items
      type: object
    ClickPage:
      additionalProperties: false
      properties:
        has_more:
          description: Whether there are clicks after next_cursor already.
          type: boolean
        items:
          items:
            $ref: "#/components/schemas/Click"
          type: array
        next_cursor:
          description: Never null. Ask with it for the next page, or later for what is new.
          type: string
      required:
        - items
        - next_cursor
        - has_more
      type: object
    ClickSource:
      additionalProperties: false
      properties:
        at:
          description: To the second.
          format: date-time
          type: string
        browser:
          type: string
        country:
          type: string
        device:
          type: string
        referrer:
          type: string
        system:
          type: string
      required:
        - at
        - country
        - referrer
        - browser
        - system
        - device
      type: object
    ConversionResult:
      additionalProperties: false
      properties:
        status:
          description: It is not counted if it is a duplicate, whose id has been used before, or excluded, because its click came from one of the workspace's own networks.
          enum:
            - counted
            - duplicate
            - excluded
          type: string
      required:
        - status
      type: object
    ConversionSum:
      additionalProperties: false
      properties:
        amount:
          description: In the currency's smallest unit.
          format: int64
          type: integer
        count:
          format: int64
          type: integer
        currency:
          description: Empty for conversions that have no amount.
          type: string
        event:
          type: string
      required:
        - event
        - count
        - amount
        - currency
      type: object
    CountedConversion:
      additionalProperties: false
      properties:
        amount:
          description: In the currency's smallest unit.
          format: int64
          type: integer
        click:
          $ref: "#/components/schemas/ClickSource"
        code:
          description: Of the link that was clicked. Empty once that has been erased.
          type: string
        currency:
          description: Empty if it has none.
          type: string
        domain:
          description: Empty once the link has been erased.
          type: string
        event:
          type: string
        id:
          type: string
        short_url:
          description: Empty once the link has been erased.
          type: string
      required:
        - id
        - event
        - amount
        - currency
        - code
        - domain
        - short_url
        - click
      type: object
    CreatedKey:
      additionalProperties: false
      properties:
        created_at:
          format: date-time
          type: string
        created_by:
          description: "For a workspace's key: the email that its maker had."
          type: string
        expires_at:
          format: date-time
          type:
            - string
            - "null"
        hint:
          description: How the key begins.
          type: string
        id:
          format: int64
          type: integer
        key:
          description: Shown this once.
          type: string
        last_used_at:
          description: To within a minute.
          format: date-time
          type:
            - string
            - "null"
        made_by:
          description: The id of the key that made it, if one did.
          format: int64
          type:
            - integer
            - "null"
        name:
          type: string
        quota:
          $ref: "#/components/schemas/Quota"
          description: Its own.
        scopes:
          description: With none, the key has its user's rights.
          items:
            type: string
          type: array
        usage:
          description: "Of every quota that it is under: its own, the default, and those of the keys that made it."
          items:
            $ref: "#/components/schemas/Usage"
          type: array
        user:
          description: An email. Empty for a workspace's key.
          type: string
        workspace:
          description: A slug, or personal for a user's key, which reaches all of their workspaces.
          type: string
        workspace_keys:
          description: "Not in lists: the first 100 keys of shared workspaces that you would revoke with this one."
          items:
            $ref: "#/components/schemas/WorkspaceKey"
          type:
            - array
            - "null"
        yourls:
          description: Whether it is for the YOURLS API alone.
          type: boolean
      required:
        - key
        - id
        - name
        - hint
        - user
        - workspace
        - made_by
        - scopes
        - quota
        - usage
        - created_at
        - expires_at
        - last_used_at
      type: object
    CreatedLinks:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Link"
          type: array
      required:
        - items
      type: object
    CreatedUser:
      additionalProperties: false
      properties:
        board_quota:
          description: The boards that they may own; 0 is no limit, and null the server's quota.
          format: int64
          type:
            - integer
            - "null"
        created_at:
          format: date-time
          type: string
        disabled:
          description: While true, their keys and sessions are refused, and their links answer 410.
          type: boolean
        email:
          description: Empty for the first key's holder, until the first administrator is made.
          type: string
        expiry_digest:
          description: Whether they are mailed about links that are about to expire, if the server sends mail.
          type: boolean
        groups:
          items:
            type: string
          type: array
        has_password:
          type: boolean
        id:
          format: int64
          type: integer
        invitation:
          $ref: "#/components/schemas/PasswordLink"
          description: For a user without a password.
        invited_by:
          description: "If a workspace's invitation has made the account: who invited them. Until it is verified, that person may be the one who holds it."
          type: string
        last_sign_in_at:
          format: date-time
          type:
            - string
            - "null"
        locked:
          description: While true, their keys and sessions are refused. Their links and boards go on.
          type: boolean
        member_quota:
          description: The same for those boards' members, over all kept periods.
          format: int64
          type:
            - integer
            - "null"
        name:
          type: string
        role:
          enum:
            - admin
            - member
          type: string
        sso:
          $ref: "#/components/schemas/SSOBinding"
          description: Present once they have used single sign-on.
        two_factor:
          description: Whether signing in takes a code from an authenticator app.
          type: boolean
        verified:
          description: False until a mailed link, single sign-on or an administrator has confirmed the email. Until then no private link is shared with them.
          type: boolean
      required:
        - id
        - email
        - name
        - role
        - groups
        - locked
        - disabled
        - verified
        - board_quota
        - member_quota
        - expiry_digest
        - has_password
        - two_factor
        - created_at
        - last_sign_in_at
      type: object
    CreatedWebhook:
      additionalProperties: false
      properties:
        created_at:
          format: date-time
          type: string
        created_by:
          description: The email of the user who made it.
          type: string
        disabled_reason:
          description: Null, or why the server has turned it off.
          type:
            - string
            - "null"
        enabled:
          type: boolean
        events:
          items:
            type: string
          type: array
        failing_since:
          description: Null, or since when every attempt has failed.
          format: date-time
          type:
            - string
            - "null"
        format:
          description: json, slack or discord.
          type: string
        id:
          format: int64
          type: integer
        pending:
          description: How many deliveries are waiting. Beyond about 1,000, events wait uncounted.
          format: int64
          type: integer
        secret:
          description: Verifies the signatures of deliveries. It is shown only this once.
          type: string
        url:
          type: string
        workspace:
          type: string
      required:
        - secret
        - id
        - workspace
        - url
        - events
        - format
        - enabled
        - disabled_reason
        - failing_since
        - pending
        - created_by
        - created_at
      type: object
    DNSRecord:
      additionalProperties: false
      properties:
        name:
          type: string
        type:
          description: ALIAS is for a bare domain. Where that type is not offered, copy the A and AAAA records of the value.
          enum:
            - CNAME
            - ALIAS
            - A
            - AAAA
          type: string
        value:
          description: Empty if it must be the server's public address, which the server does not know.
          type: string
      required:
        - type
        - name
        - value
      type: object
    Deletion:
      additionalProperties: false
      properties:
        at:
          format: date-time
          type: string
        by:
          description: A user's email, or a workspace key's name. Null if that account is gone.
          type:
            - string
            - "null"
        by_administrator:
          description: If true, only an administrator can restore it.
          type: boolean
        erases_at:
          description: Until when it can be restored.
          format: date-time
          type: string
        former_code:
          description: The code that it had, if a newer link has taken that.
          type: string
      required:
        - at
        - by
        - by_administrator
        - erases_at
      type: object
    Delivery:
      additionalProperties: false
      properties:
        attempts:
          description: Since it was queued, or last sent again.
          format: int64
          type: integer
        data:
          description: The event's data. Lists leave it out.
        id:
          format: int64
          type: integer
        last_attempt:
          $ref: "#/components/schemas/DeliveryAttempt"
          description: Left out before the first.
        message_id:
          description: The header webhook-id, which is the same in every attempt.
          type: string
        next_attempt_at:
          description: Null unless it is pending.
          format: date-time
          type:
            - string
            - "null"
        state:
          enum:
            - pending
            - delivered
            - failed
          type: string
        timestamp:
          description: When the event happened.
          format: date-time
          type: string
        type:
          type: string
      required:
        - id
        - message_id
        - type
        - timestamp
        - state
        - attempts
        - next_attempt_at
      type: object
    DeliveryAttempt:
      additionalProperties: false
      properties:
        at:
          format: date-time
          type: string
        duration_ms:
          format: int64
          type: integer
        error:
          description: Null, or why it has failed.
          type:
            - string
            - "null"
        response:
          description: The first KiB of the answer's body.
          type: string
        status:
          description: The answer's HTTP status, or null if there was no answer.
          format: int64
          type:
            - integer
            - "null"
      required:
        - at
        - duration_ms
        - status
        - response
        - error
      type: object
    DeliveryPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Delivery"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    DirectoryEntry:
      additionalProperties: false
      properties:
        code:
          type: string
        domain:
          type: string
        short_url:
          type: string
        takes_path:
          description: True if the link has forward_path or template.
          type: boolean
        title:
          type: string
        url:
          description: The destination. Null if the link has a password or max_clicks.
          type:
            - string
            - "null"
      required:
        - code
        - domain
        - short_url
        - title
        - url
        - takes_path
      type: object
    DirectoryPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/DirectoryEntry"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    Domain:
      additionalProperties: false
      properties:
        also:
          description: Other names with the same links.
          items:
            type: string
          type: array
        apple_app_site_association:
          description: Left out if there is none, and in a list.
        assetlinks:
          description: Likewise.
        brand:
          $ref: "#/components/schemas/Brand"
        code_alphabet:
          enum:
            - base62
            - readable
          type: string
        code_length:
          format: int64
          type: integer
        code_warning:
          description: Says so if there are few enough codes to guess.
          type: string
        expired_url:
          description: Where a link leads once it has expired or is used up.
          type:
            - string
            - "null"
        host:
          description: In lower case, and an international name in punycode.
          type: string
        in_flag:
          description: Whether --domains names it. It then cannot be deleted.
          type: boolean
        main:
          description: Whether it is the domain of --base-url.
          type: boolean
        names:
          description: "For an administrator: the state of host, and then of each name in also."
          items:
            $ref: "#/components/schemas/DomainName"
          type:
            - array
            - "null"
        not_found_url:
          description: Where an unknown code leads.
          type:
            - string
            - "null"
        root_url:
          description: Where / leads.
          type:
            - string
            - "null"
        workspaces:
          description: The slugs of those that may make links on it; all may if it is empty. You see only your own.
          items:
            type: string
          type: array
      required:
        - host
        - main
        - in_flag
        - also
        - workspaces
        - root_url
        - not_found_url
        - expired_url
        - brand
        - code_length
        - code_alphabet
      type: object
    DomainName:
      additionalProperties: false
      properties:
        certificate:
          $ref: "#/components/schemas/Certificate"
          description: Left out unless the server itself serves HTTPS.
        dns:
          $ref: "#/components/schemas/DNSRecord"
          description: The record to set. Left out for an address or localhost.
        last_request_at:
          description: Null until a request has arrived. It may be 10 minutes behind.
          format: date-time
          type:
            - string
            - "null"
        name:
          type: string
      required:
        - name
        - last_request_at
      type: object
    DomainPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Domain"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    DomainPatch:
      additionalProperties: false
      properties:
        also:
          description: Up to 20 other names with the same links, such as www.example.com.
          items:
            type: string
          type:
            - array
            - "null"
        apple_app_site_association:
          description: A JSON object of up to 128 KiB, served as /.well-known/apple-app-site-association.
        assetlinks:
          description: A JSON list of up to 128 KiB, served as /.well-known/assetlinks.json.
        brand:
          $ref: "#/components/schemas/BrandPatch"
        code_alphabet:
          description: "base62, the default, or readable: one case, and no characters that look alike."
          type:
            - string
            - "null"
        code_length:
          description: Of generated codes; 7 by default.
          format: int64
          maximum: 12
          minimum: 5
          type:
            - integer
            - "null"
        expired_url:
          description: Where a link leads once it has expired or is used up.
          type:
            - string
            - "null"
        not_found_url:
          description: Where an unknown code leads.
          type:
            - string
            - "null"
        root_url:
          description: Where / leads.
          type:
            - string
            - "null"
        workspaces:
          description: The slugs of the shared workspaces that may make links on it; all may if it is empty.
          items:
            type: string
          type:
            - array
            - "null"
      type: object
    Entries:
      additionalProperties: false
      properties:
        items:
          description: In rank order, without those who have no score.
          items:
            $ref: "#/components/schemas/Entry"
          type: array
      required:
        - items
      type: object
    Entry:
      additionalProperties: false
      properties:
        member:
          type: string
        rank:
          format: int64
          type: integer
        reached_at:
          description: The time of the event that last changed the score.
          format: date-time
          type: string
        score:
          description: A 64-bit integer; a string of one with scores=string.
          oneOf:
            - format: int64
              type: integer
            - pattern: ^-?(0|[1-9][0-9]*)$
              type: string
      required:
        - rank
        - member
        - score
        - reached_at
      type: object
    Event:
      additionalProperties: false
      properties:
        at:
          description: Picks the period, and decides ties. At most five minutes ahead; now by default.
          format: date-time
          type:
            - string
            - "null"
        member:
          description: Any text up to 128 bytes but . and .., compared byte for byte.
          examples:
            - amy
          minLength: 1
          type: string
        value:
          description: A 64-bit integer, or a string of one.
          oneOf:
            - format: int64
              type: integer
            - pattern: ^-?(0|[1-9][0-9]*)$
              type: string
      required:
        - member
        - value
      type: object
    Events:
      additionalProperties: false
      properties:
        events:
          items:
            $ref: "#/components/schemas/Event"
          maxItems: 10000
          type: array
      required:
        - events
      type: object
    ExcludedNetworks:
      additionalProperties: false
      properties:
        networks:
          description: Up to 256 networks such as 203.0.113.0/24, or single addresses, of IPv4 or IPv6.
          items:
            type: string
          type: array
      required:
        - networks
      type: object
    FieldChange:
      additionalProperties: false
      properties:
        field:
          description: A field of a link, or deleted. If has_password is true before and after, the password was replaced.
          type: string
        from:
          description: As in a link. Null in the last entry of a history.
        to: {}
      required:
        - field
        - from
        - to
      type: object
    FieldError:
      additionalProperties: false
      properties:
        choices:
          description: "If a file could mean several things: the values of this parameter that say which."
          items:
            $ref: "#/components/schemas/Choice"
          type: array
        code:
          type: string
        field:
          type: string
        message:
          type: string
      required:
        - field
        - code
        - message
      type: object
    FinalRanking:
      additionalProperties: false
      properties:
        board:
          type: string
        ends_at:
          description: When the next period starts.
          format: date-time
          type:
            - string
            - "null"
        final:
          description: The period is closed, and all of its events are counted.
          type: boolean
        items:
          items:
            $ref: "#/components/schemas/Entry"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
        period:
          description: all, or a name such as 2026-12-24, 2026-W52 or 2026-12.
          type: string
        starts_at:
          description: Null on a board without periods.
          format: date-time
          type:
            - string
            - "null"
        total:
          description: The members who have a score.
          format: int64
          type: integer
      required:
        - board
        - period
        - starts_at
        - ends_at
        - final
        - total
        - items
        - next_cursor
      type: object
    GoneLink:
      additionalProperties: false
      properties:
        code:
          type: string
        domain:
          type: string
        short_url:
          type: string
        state:
          enum:
            - deleted
          type: string
      required:
        - code
        - domain
        - short_url
        - state
      type: object
    HistoryEntry:
      additionalProperties: false
      properties:
        at:
          description: Null for the kind earliest.
          format: date-time
          type:
            - string
            - "null"
        by:
          description: A user's email, or for a workspace's key the word key and its name. Null if it was the server, or is not known.
          type:
            - string
            - "null"
        changes:
          items:
            $ref: "#/components/schemas/FieldChange"
          type: array
        kind:
          description: A history ends with created, or with earliest if the changes before that are not known.
          enum:
            - created
            - edited
            - deleted
            - restored
            - earliest
          type: string
        version:
          description: From 1, which is the link as it was made.
          format: int64
          type: integer
      required:
        - version
        - kind
        - at
        - by
        - changes
      type: object
    HistoryPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/HistoryEntry"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    ImportColumn:
      additionalProperties: false
      properties:
        field:
          description: Empty if the column is left out.
          type: string
        name:
          description: Empty if the file has no header.
          type: string
      required:
        - name
        - field
      type: object
    ImportProblem:
      additionalProperties: false
      properties:
        code:
          description: row_adjusted if the row was imported. With any other code it was not.
          type: string
        line:
          description: Where the row begins, from 1.
          format: int64
          type: integer
        message:
          type: string
      required:
        - line
        - code
        - message
      type: object
    ImportReport:
      additionalProperties: false
      properties:
        columns:
          description: The file's columns, in order.
          items:
            $ref: "#/components/schemas/ImportColumn"
          type: array
        failed:
          format: int64
          type: integer
        imported:
          format: int64
          type: integer
        links:
          description: One for each row that had no code.
          items:
            $ref: "#/components/schemas/ImportedLink"
          type: array
        notes:
          description: On the file as a whole.
          items:
            type: string
          type: array
        preview:
          description: In a dry run, the first ten rows that can be read.
          items:
            $ref: "#/components/schemas/PreviewRow"
          type: array
        problems:
          description: Each that has failed, or came in other than it was.
          items:
            $ref: "#/components/schemas/ImportProblem"
          type: array
        rows:
          description: In the file.
          format: int64
          type: integer
        rows_done:
          format: int64
          type: integer
        stopped:
          $ref: "#/components/schemas/Problem"
          description: Why the import ended early, once its status had been sent. Run it again.
        unchanged:
          description: Those that you had already, and scores that are left out.
          format: int64
          type: integer
      required:
        - imported
        - unchanged
        - failed
        - problems
        - links
        - notes
        - rows
        - rows_done
      type: object
    ImportedLink:
      additionalProperties: false
      properties:
        line:
          format: int64
          type: integer
        short_url:
          description: Empty in a dry run, unless there is a link to reuse.
          type: string
        url:
          type: string
      required:
        - line
        - url
        - short_url
      type: object
    Job:
      additionalProperties: false
      properties:
        created_at:
          format: date-time
          type: string
        done:
          description: How much of total is done. For an import, these are rows.
          format: int64
          type: integer
        error:
          $ref: "#/components/schemas/Problem"
          description: Null, or why it has failed. A job that is to be retried has one too.
        finished_at:
          format: date-time
          type:
            - string
            - "null"
        id:
          format: int64
          type: integer
        kind:
          description: Such as import, user.delete or board.rebuild.
          type: string
        result:
          description: Null, or the result so far. For an import, its report.
        state:
          enum:
            - queued
            - running
            - done
            - failed
            - cancelled
          type: string
        subject:
          description: What it works on, such as a board's name. It may be empty.
          type: string
        total:
          description: 0 while it is not known.
          format: int64
          type: integer
        user:
          description: The email of the user who asked for it.
          type: string
      required:
        - id
        - kind
        - subject
        - user
        - state
        - done
        - total
        - result
        - error
        - created_at
        - finished_at
      type: object
    JobPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Job"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    Key:
      additionalProperties: false
      properties:
        created_at:
          format: date-time
          type: string
        created_by:
          description: "For a workspace's key: the email that its maker had."
          type: string
        expires_at:
          format: date-time
          type:
            - string
            - "null"
        hint:
          description: How the key begins.
          type: string
        id:
          format: int64
          type: integer
        last_used_at:
          description: To within a minute.
          format: date-time
          type:
            - string
            - "null"
        made_by:
          description: The id of the key that made it, if one did.
          format: int64
          type:
            - integer
            - "null"
        name:
          type: string
        quota:
          $ref: "#/components/schemas/Quota"
          description: Its own.
        scopes:
          description: With none, the key has its user's rights.
          items:
            type: string
          type: array
        usage:
          description: "Of every quota that it is under: its own, the default, and those of the keys that made it."
          items:
            $ref: "#/components/schemas/Usage"
          type: array
        user:
          description: An email. Empty for a workspace's key.
          type: string
        workspace:
          description: A slug, or personal for a user's key, which reaches all of their workspaces.
          type: string
        workspace_keys:
          description: "Not in lists: the first 100 keys of shared workspaces that you would revoke with this one."
          items:
            $ref: "#/components/schemas/WorkspaceKey"
          type:
            - array
            - "null"
        yourls:
          description: Whether it is for the YOURLS API alone.
          type: boolean
      required:
        - id
        - name
        - hint
        - user
        - workspace
        - made_by
        - scopes
        - quota
        - usage
        - created_at
        - expires_at
        - last_used_at
      type: object
    KeyPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Key"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    KeyPatch:
      additionalProperties: false
      properties:
        expires_at:
          format: date-time
          type:
            - string
            - "null"
        name:
          type:
            - string
            - "null"
        quota:
          $ref: "#/components/schemas/Quota"
        scopes:
          description: Replaces all scopes.
          items:
            type: string
          type:
            - array
            - "null"
      type: object
    LeaderChange:
      additionalProperties: false
      properties:
        board:
          type: string
        former_leader:
          description: The member who led before. Null if there was none.
          type:
            - string
            - "null"
        leader:
          $ref: "#/components/schemas/Entry"
        period:
          type: string
        total:
          description: The members who have a score.
          format: int64
          type: integer
      required:
        - board
        - period
        - leader
        - former_leader
        - total
      type: object
    Link:
      additionalProperties: false
      properties:
        allow:
          $ref: "#/components/schemas/Allow"
        bots:
          description: Visits by programs, in the same time.
          format: int64
          type: integer
        clicks:
          description: By people, of all time or since the statistics were reset.
          format: int64
          type: integer
        clicks_left:
          description: Of max_clicks; null without that.
          format: int64
          type:
            - integer
            - "null"
        code:
          type: string
        created_at:
          format: date-time
          type: string
        deletion:
          $ref: "#/components/schemas/Deletion"
          description: Only for a link in the bin.
        disabled:
          type: boolean
        disabled_by:
          description: Why its state is disabled; account if its owner is.
          enum:
            - owner
            - administrator
            - blocklist
            - account
          type: string
        domain:
          type: string
        domain_deleted:
          description: True if its domain is deleted. Visits then get 404, whatever its state.
          type: boolean
        expired_url:
          description: Where visitors go once the link has expired or is used up, after any sign-in or password. If empty, the domain's destination for ended links applies.
          type: string
        expires_at:
          description: Null if it never expires.
          format: date-time
          type:
            - string
            - "null"
        forward_path:
          description: What follows the short link in a visit, such as /a/b, is added to the destination's path.
          type: boolean
        forward_query:
          description: What follows ? in a visit is added to the destination.
          type: boolean
        has_password:
          type: boolean
        imported_clicks:
          description: From before it was imported. They are in no statistics.
          format: int64
          type: integer
        key_id:
          description: The id of the key that made it, if one did and the link has not moved since.
          format: int64
          type:
            - integer
            - "null"
        made_by:
          description: The email of the user who made it, or for a workspace's key the word key and its name. Null if its maker has no account.
          type:
            - string
            - "null"
        max_clicks:
          format: int64
          type:
            - integer
            - "null"
        owner_id:
          description: The id of its workspace, which for a personal one is the id of its user.
          format: int64
          type: integer
        preview:
          $ref: "#/components/schemas/Preview"
          description: The card that chats show for it; null if it has none.
        query_precedence:
          description: When a visit's query is passed on, whose value to keep for a name that the destination has too. It is both, link or visitor; both by default.
          enum:
            - both
            - link
            - visitor
          type: string
        redirect_status:
          description: "The HTTP status: 301 and 308 are permanent, and 307 and 308 keep the method. It is 301, 302, 307 or 308; 302 by default."
          enum:
            - 302
            - 301
            - 307
            - 308
          format: int64
          type: integer
        renews:
          description: True if nobody chose its expiry. People's clicks then keep that ahead.
          type: boolean
        rules:
          items:
            $ref: "#/components/schemas/Rule"
          type: array
        short_url:
          type: string
        starts_at:
          description: Null if it worked from its creation.
          format: date-time
          type:
            - string
            - "null"
        state:
          enum:
            - active
            - scheduled
            - expired
            - exhausted
            - disabled
            - deleted
          type: string
        tags:
          items:
            type: string
          type: array
        template:
          description: In the destination, {1} and {2} stand for the first and second part of the path after the short link, and {*} for all of it.
          type: boolean
        title:
          description: For you to find it by. Visitors see it only if the link is in the directory. Up to 1,000 characters.
          type: string
        track_conversions:
          description: Adds sl_id=TOKEN to the destination's query. Your site sends that back with a sign-up or a sale, which then shows in the link's statistics.
          type: boolean
        url:
          description: The destination.
          type: string
        visibility:
          description: Take any value but public to mean that visitors must sign in.
          enum:
            - public
            - private
            - signed_in
          type: string
        workspace:
          description: The slug of its workspace, or personal.
          type: string
      required:
        - code
        - domain
        - short_url
        - url
        - title
        - redirect_status
        - forward_query
        - query_precedence
        - forward_path
        - template
        - expired_url
        - track_conversions
        - tags
        - state
        - created_at
        - starts_at
        - expires_at
        - renews
        - disabled
        - workspace
        - owner_id
        - made_by
        - key_id
        - visibility
        - allow
        - has_password
        - max_clicks
        - clicks_left
        - rules
        - preview
        - clicks
        - bots
        - imported_clicks
      type: object
    LinkBatch:
      additionalProperties: false
      properties:
        links:
          items:
            $ref: "#/components/schemas/NewLink"
          maxItems: 1000
          type: array
      required:
        - links
      type: object
    LinkCount:
      additionalProperties: false
      properties:
        count:
          format: int64
          type: integer
        exact:
          description: False if counting has stopped early, at 10,000 at the latest. There may then be more.
          type: boolean
      required:
        - count
        - exact
      type: object
    LinkPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Link"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    LinkPatch:
      additionalProperties: false
      properties:
        allow:
          $ref: "#/components/schemas/AllowPatch"
        disabled:
          description: What an administrator disables of someone else's, only an administrator can enable.
          type:
            - boolean
            - "null"
        expired_url:
          description: Where visitors go once the link has expired or is used up, after any sign-in or password. If empty, the domain's destination for ended links applies.
          type:
            - string
            - "null"
        expires_at:
          description: Null is never. A later time, or null, revives an expired link.
          format: date-time
          type:
            - string
            - "null"
        expires_in:
          description: A time from now, such as 90s, 12h, 7d or 2y.
          type: string
        forward_path:
          description: What follows the short link in a visit, such as /a/b, is added to the destination's path.
          type:
            - boolean
            - "null"
        forward_query:
          description: What follows ? in a visit is added to the destination.
          type:
            - boolean
            - "null"
        max_clicks:
          description: Counts the visits used so far too, so a higher number revives an exhausted link.
          format: int64
          minimum: 1
          type:
            - integer
            - "null"
        password:
          minLength: 1
          type:
            - string
            - "null"
        preview:
          $ref: "#/components/schemas/PreviewPatch"
        query_precedence:
          description: When a visit's query is passed on, whose value to keep for a name that the destination has too. It is both, link or visitor; both by default.
          enum:
            - both
            - link
            - visitor
            - null
          type:
            - string
            - "null"
        redirect_status:
          description: "The HTTP status: 301 and 308 are permanent, and 307 and 308 keep the method. It is 301, 302, 307 or 308; 302 by default."
          enum:
            - 302
            - 301
            - 307
            - 308
            - null
          format: int64
          type:
            - integer
            - "null"
        renews:
          description: True gives it the server's default life anew, which clicks then renew. Choosing an expiry makes it false.
          type: boolean
        rules:
          description: Replaces all rules.
          items:
            $ref: "#/components/schemas/Rule"
          type:
            - array
            - "null"
        starts_at:
          format: date-time
          type:
            - string
            - "null"
        tags:
          description: Replaces all tags.
          items:
            type: string
          type:
            - array
            - "null"
        template:
          description: In the destination, {1} and {2} stand for the first and second part of the path after the short link, and {*} for all of it.
          type:
            - boolean
            - "null"
        title:
          description: For you to find it by. Visitors see it only if the link is in the directory. Up to 1,000 characters.
          type:
            - string
            - "null"
        track_conversions:
          description: Adds sl_id=TOKEN to the destination's query. Your site sends that back with a sign-up or a sale, which then shows in the link's statistics.
          type:
            - boolean
            - "null"
        url:
          type: string
        visibility:
          enum:
            - public
            - private
            - signed_in
          type: string
        workspace:
          description: A slug, or personal. Moves the link there with its statistics, if you are an editor in both.
          type: string
      type: object
    LinkResult:
      additionalProperties: false
      properties:
        error:
          $ref: "#/components/schemas/Problem"
        link:
          $ref: "#/components/schemas/Link"
      type: object
    LinkResults:
      additionalProperties: false
      properties:
        results:
          description: A link or an error for each link asked for, in order.
          items:
            $ref: "#/components/schemas/LinkResult"
          type: array
      required:
        - results
      type: object
    Lookup:
      additionalProperties: false
      properties:
        members:
          items:
            type: string
          maxItems: 1000
          type: array
      required:
        - members
      type: object
    Me:
      additionalProperties: false
      properties:
        board_quota:
          description: The boards that they may own; 0 is no limit, and null the server's quota.
          format: int64
          type:
            - integer
            - "null"
        created_at:
          format: date-time
          type: string
        disabled:
          description: While true, their keys and sessions are refused, and their links answer 410.
          type: boolean
        email:
          description: Empty for the first key's holder, until the first administrator is made.
          type: string
        expiry_digest:
          description: Whether they are mailed about links that are about to expire, if the server sends mail.
          type: boolean
        groups:
          items:
            type: string
          type: array
        has_password:
          type: boolean
        id:
          format: int64
          type: integer
        invited_by:
          description: "If a workspace's invitation has made the account: who invited them. Until it is verified, that person may be the one who holds it."
          type: string
        key:
          $ref: "#/components/schemas/Key"
          description: The key that was used, unless it is that of the server's own command line.
        last_sign_in_at:
          format: date-time
          type:
            - string
            - "null"
        locked:
          description: While true, their keys and sessions are refused. Their links and boards go on.
          type: boolean
        member_quota:
          description: The same for those boards' members, over all kept periods.
          format: int64
          type:
            - integer
            - "null"
        name:
          type: string
        role:
          enum:
            - admin
            - member
          type: string
        sso:
          $ref: "#/components/schemas/SSOBinding"
          description: Present once they have used single sign-on.
        two_factor:
          description: Whether signing in takes a code from an authenticator app.
          type: boolean
        verified:
          description: False until a mailed link, single sign-on or an administrator has confirmed the email. Until then no private link is shared with them.
          type: boolean
      required:
        - id
        - email
        - name
        - role
        - groups
        - locked
        - disabled
        - verified
        - board_quota
        - member_quota
        - expiry_digest
        - has_password
        - two_factor
        - created_at
        - last_sign_in_at
      type: object
    NewBlocks:
      additionalProperties: false
      properties:
        domains:
          items:
            type: string
          maxItems: 10000
          type: array
      required:
        - domains
      type: object
    NewBoard:
      additionalProperties: false
      properties:
        grace:
          description: How long a period takes late events before it closes for good, such as 90s, 12h or 7d; 1h by default. Null keeps periods open, for a backfill.
          type:
            - string
            - "null"
        name:
          description: Up to 64 letters from A to Z in either case, digits, - and _. Names are server-wide.
          examples:
            - arcade
          type: string
        operator:
          description: "What an event does: add to the score (the default), replace it if it is better, or replace it."
          enum:
            - sum
            - best
            - set
          type: string
        order:
          description: Whether the highest score leads (the default) or the lowest.
          enum:
            - desc
            - asc
          type: string
        period:
          description: How often the board starts afresh; never by default. A week begins on Monday.
          enum:
            - all
            - day
            - week
            - month
          type: string
        public:
          description: Let anyone read it, without a key and from any origin.
          type: boolean
        ties:
          description: Equal scores rank 1, 2, 3, 4 by who came first (the default), or 1, 2, 2, 4.
          enum:
            - first
            - shared
          type: string
        tz:
          description: The IANA time zone of its periods; UTC by default.
          examples:
            - Europe/Berlin
          type: string
      required:
        - name
      type: object
    NewConversion:
      additionalProperties: false
      properties:
        amount:
          description: "In the currency's smallest unit: 4990 for 49.90 euros. From 0 to 1,000,000,000,000."
          format: int64
          type: integer
        click_id:
          description: The sl_id that the visitor arrived with. It is good for 90 days.
          type: string
        currency:
          description: A three-letter code such as EUR, in either case. An amount needs one.
          type: string
        event:
          description: What the visitor has done, such as signup or purchase. Up to 64 characters.
          type: string
        id:
          description: Your own name for this conversion, such as the order's number. One id counts once in a workspace, whatever its event. Up to 200 characters.
          type: string
      required:
        - click_id
        - id
        - event
      type: object
    NewDomain:
      additionalProperties: false
      properties:
        also:
          description: Up to 20 other names with the same links, such as www.example.com.
          items:
            type: string
          type:
            - array
            - "null"
        apple_app_site_association:
          description: A JSON object of up to 128 KiB, served as /.well-known/apple-app-site-association.
        assetlinks:
          description: A JSON list of up to 128 KiB, served as /.well-known/assetlinks.json.
        brand:
          $ref: "#/components/schemas/BrandPatch"
        code_alphabet:
          description: "base62, the default, or readable: one case, and no characters that look alike."
          type:
            - string
            - "null"
        code_length:
          description: Of generated codes; 7 by default.
          format: int64
          maximum: 12
          minimum: 5
          type:
            - integer
            - "null"
        expired_url:
          description: Where a link leads once it has expired or is used up.
          type:
            - string
            - "null"
        host:
          examples:
            - go.example.com
          type: string
        not_found_url:
          description: Where an unknown code leads.
          type:
            - string
            - "null"
        root_url:
          description: Where / leads.
          type:
            - string
            - "null"
        workspaces:
          description: The slugs of the shared workspaces that may make links on it; all may if it is empty.
          items:
            type: string
          type:
            - array
            - "null"
      required:
        - host
      type: object
    NewKey:
      additionalProperties: false
      properties:
        expires_at:
          description: By default, when the caller's key does.
          format: date-time
          type:
            - string
            - "null"
        name:
          type: string
        quota:
          $ref: "#/components/schemas/Quota"
        scopes:
          description: With none, the key has its user's rights.
          items:
            enum:
              - links:read
              - links:write
              - boards:read
              - boards:write
              - scores:write
              - admin
              - stats:read
              - conversions:write
            type: string
          type:
            - array
            - "null"
        user:
          description: An email; the caller by default. Only an administrator may name another.
          type: string
        workspace:
          description: A slug. The key then belongs to that workspace, reaches only it, and outlives its maker. For its owners.
          type: string
        yourls:
          description: Makes a key for the YOURLS API alone, which can sign with a timestamp there. The server stores its secret.
          type: boolean
      type: object
    NewLink:
      additionalProperties: false
      properties:
        alias:
          description: "A code of your choice: letters, digits, emoji and any of _-+&~@=, with . or / inside."
          type: string
        allow:
          $ref: "#/components/schemas/Allow"
        disabled:
          description: While true, visits get 410.
          type: boolean
        domain:
          description: One of the server's domains; the main one by default.
          type: string
        expired_url:
          description: Where visitors go once the link has expired or is used up, after any sign-in or password. If empty, the domain's destination for ended links applies.
          type: string
        expires_at:
          description: Null is never. Without this or expires_in, the link gets the server's default life, and renews.
          format: date-time
          type:
            - string
            - "null"
        expires_in:
          description: A time from now, such as 90s, 12h, 7d or 2y.
          type: string
        forward_path:
          description: What follows the short link in a visit, such as /a/b, is added to the destination's path.
          type: boolean
        forward_query:
          description: What follows ? in a visit is added to the destination.
          type: boolean
        long_code:
          description: Use 22 random characters, which cannot be found by guessing.
          type: boolean
        max_clicks:
          description: How often it can be opened.
          format: int64
          minimum: 1
          type:
            - integer
            - "null"
        password:
          description: What a visitor must give, up to 1,024 bytes.
          minLength: 1
          type: string
        preview:
          $ref: "#/components/schemas/Preview"
        query_precedence:
          description: When a visit's query is passed on, whose value to keep for a name that the destination has too. It is both, link or visitor; both by default.
          enum:
            - both
            - link
            - visitor
          type: string
        redirect_status:
          description: "The HTTP status: 301 and 308 are permanent, and 307 and 308 keep the method. It is 301, 302, 307 or 308; 302 by default."
          enum:
            - 302
            - 301
            - 307
            - 308
          format: int64
          type: integer
        reuse:
          description: Return your live link to exactly this URL on this domain, unchanged, if there is one.
          type: boolean
        rules:
          description: Up to 50. The first that fits a visitor wins, and url is for the rest.
          items:
            $ref: "#/components/schemas/Rule"
          type:
            - array
            - "null"
        starts_at:
          description: Until then, visits get 404.
          format: date-time
          type:
            - string
            - "null"
        tags:
          description: Up to 50, of up to 100 characters each.
          items:
            type: string
          type:
            - array
            - "null"
        template:
          description: In the destination, {1} and {2} stand for the first and second part of the path after the short link, and {*} for all of it.
          type: boolean
        title:
          description: For you to find it by. Visitors see it only if the link is in the directory. Up to 1,000 characters.
          type: string
        track_conversions:
          description: Adds sl_id=TOKEN to the destination's query. Your site sends that back with a sign-up or a sale, which then shows in the link's statistics.
          type: boolean
        url:
          description: The destination, up to 32 KiB. Without a scheme it gets https://.
          examples:
            - https://example.com/a/long/address
          type: string
        visibility:
          description: public by default, and private if allow names anyone. signed_in opens for anyone with an account here, and lists the link in the directory.
          enum:
            - public
            - private
            - signed_in
          type: string
      required:
        - url
      type: object
    NewSharedReport:
      additionalProperties: false
      properties:
        code:
          description: Report on this link, in place of a tag. The share is in the link's workspace.
          type: string
        domain:
          description: The link's domain, unless it is the main one.
          type: string
        expires_at:
          description: By default, it lasts until it is revoked.
          format: date-time
          type:
            - string
            - "null"
        password:
          description: What a visitor must give, up to 1,024 bytes.
          minLength: 1
          type: string
        tag:
          description: Report on the workspace's links that have this tag, now or later.
          type: string
        title:
          description: The report's heading, up to 200 characters. By default, the tag or the short URL.
          type: string
      type: object
    NewUser:
      additionalProperties: false
      properties:
        email:
          description: Kept in lower case.
          examples:
            - name@example.com
          type: string
        groups:
          description: Up to 100 names, kept in lower case. Naming a group creates it.
          items:
            type: string
          type:
            - array
            - "null"
        name:
          type: string
        password:
          description: At least 8 characters. Without one, the answer has an invitation.
          type: string
        role:
          description: member, an ordinary user, by default. The first administrator inherits the first key and its links.
          enum:
            - admin
            - member
          type: string
      required:
        - email
      type: object
    NewWebhook:
      additionalProperties: false
      properties:
        events:
          description: The types of event to send, such as link.created or clicks.
          items:
            type: string
          type: array
        format:
          description: json, which is the default, or slack or discord for a chat message.
          type: string
        url:
          description: An http or https URL at a public address.
          type: string
      required:
        - url
        - events
      type: object
    NewWorkspace:
      additionalProperties: false
      properties:
        board_quota:
          description: 0 is no limit, and null the server's quota.
          format: int64
          minimum: 0
          type:
            - integer
            - "null"
        member_quota:
          description: 0 is no limit, and null the server's quota.
          format: int64
          minimum: 0
          type:
            - integer
            - "null"
        name:
          description: The slug by default.
          type: string
        quota:
          $ref: "#/components/schemas/WorkspaceQuota"
        slug:
          description: 1 to 64 letters from a to z, digits, - or _. Not all or personal.
          examples:
            - marketing
          type: string
      required:
        - slug
      type: object
    Overview:
      additionalProperties: false
      properties:
        boards:
          description: In all workspaces, personal ones included.
          format: int64
          type: integer
        items:
          items:
            $ref: "#/components/schemas/WorkspaceSummary"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
        users:
          format: int64
          type: integer
        workspaces:
          description: The shared ones.
          format: int64
          type: integer
      required:
        - users
        - workspaces
        - boards
        - items
        - next_cursor
      type: object
    PasswordLink:
      additionalProperties: false
      properties:
        expires_at:
          format: date-time
          type: string
        mailed:
          description: The user is also being mailed a link, so this one need not be passed on.
          type: boolean
        url:
          type: string
      required:
        - url
        - expires_at
      type: object
    Point:
      additionalProperties: false
      properties:
        clicks:
          format: int64
          type: integer
        start:
          format: date-time
          type: string
      required:
        - start
        - clicks
      type: object
    Posted:
      additionalProperties: false
      properties:
        accepted:
          description: How many events the request had.
          format: int64
          type: integer
        banned:
          description: In a 200 answer, how many of them are of banned members, and so were dropped.
          format: int64
          type: integer
      required:
        - accepted
      type: object
    Preview:
      additionalProperties: false
      properties:
        description:
          description: Up to 1,000 characters.
          type: string
        image:
          description: "An https URL, or a data: URL that uploads a PNG, JPEG, GIF or WebP of up to 10 MiB. Answers give an upload's address, which other links can be given too."
          type: string
        title:
          description: Up to 300 characters.
          type: string
      type:
        - object
        - "null"
    PreviewPatch:
      additionalProperties: false
      properties:
        description:
          type:
            - string
            - "null"
        image:
          type:
            - string
            - "null"
        title:
          type:
            - string
            - "null"
      type:
        - object
        - "null"
    PreviewRow:
      additionalProperties: false
      properties:
        line:
          format: int64
          type: integer
        values:
          additionalProperties:
            type: string
          description: By field. Times are in RFC 3339.
          type: object
      required:
        - line
        - values
      type: object
    PreviousStats:
      additionalProperties: false
      properties:
        bots:
          format: int64
          type: integer
        clicks:
          format: int64
          type: integer
        conversion_rate:
          format: double
          type: number
        conversions:
          items:
            $ref: "#/components/schemas/ConversionSum"
          type: array
        from:
          format: date-time
          type: string
        partial:
          type: boolean
        series:
          items:
            $ref: "#/components/schemas/Point"
          type: array
        to:
          format: date-time
          type: string
        visitors:
          format: int64
          type:
            - integer
            - "null"
      required:
        - from
        - to
        - clicks
        - visitors
        - bots
        - partial
        - series
        - conversions
        - conversion_rate
      type: object
    Problem:
      additionalProperties: false
      properties:
        code:
          description: What is wrong, for programs. With several fields, it is the code of the first.
          type: string
          x-extensible-enum:
            - malformed_request
            - malformed_json
            - incomplete_body
            - credentials_required
            - invalid_credentials
            - credentials_expired
            - key_revoked
            - account_disabled
            - account_locked
            - two_factor_required
            - admin_required
            - role_required
            - domain_not_allowed
            - scope_required
            - exceeds_own_rights
            - wrong_password
            - wrong_code
            - local_key_required
            - sign_up_closed
            - email_unverified
            - passwords_disabled
            - sso_refused
            - cross_site_form
            - route_not_found
            - link_not_found
            - undo_not_found
            - tag_not_found
            - share_not_found
            - preset_not_found
            - board_not_found
            - period_not_found
            - member_not_found
            - user_not_found
            - workspace_not_found
            - membership_not_found
            - key_not_found
            - session_not_found
            - job_not_found
            - webhook_not_found
            - delivery_not_found
            - report_not_found
            - domain_not_found
            - domain_not_blocked
            - token_not_found
            - method_not_allowed
            - request_timeout
            - conflict
            - alias_taken
            - link_not_deleted
            - board_name_taken
            - email_taken
            - slug_taken
            - domain_taken
            - workspace_not_empty
            - last_owner
            - key_limit_reached
            - job_finished
            - job_cancelled
            - webhook_disabled
            - root_user_protected
            - cursor_expired
            - body_too_large
            - batch_too_large
            - file_too_large
            - wrong_node
            - invalid_value
            - required
            - unknown_field
            - duplicate_field
            - incompatible_fields
            - too_long
            - too_short
            - too_many_items
            - out_of_range
            - limit_reached
            - invalid_cursor
            - idempotency_key_reused
            - invalid_url
            - url_blocked
            - url_already_short
            - invalid_alias
            - alias_reserved
            - unknown_domain
            - unknown_user
            - invalid_recipient
            - mail_refused
            - period_closed
            - invalid_click_id
            - click_id_expired
            - invalid_file
            - invalid_row
            - row_adjusted
            - map_required
            - choice_required
            - encoding_required
            - rate_limited
            - quota_exceeded
            - concurrency_limited
            - board_backlogged
            - headers_too_large
            - internal_error
            - not_supported
            - store_unavailable
            - overloaded
            - contended
            - shutting_down
            - job_interrupted
            - provider_unavailable
            - mail_unavailable
            - board_not_ready
            - board_damaged
        detail:
          description: What is wrong, for people, with the field if there is one.
          type: string
        errors:
          description: The fields that are wrong.
          items:
            $ref: "#/components/schemas/FieldError"
          type: array
        status:
          description: The HTTP status.
          format: int64
          type: integer
        title:
          description: The name of the status.
          type: string
      required:
        - status
        - title
        - code
        - detail
      type: object
    Quota:
      additionalProperties: false
      properties:
        creates:
          description: Links that the key may create.
          format: int64
          minimum: 0
          type:
            - integer
            - "null"
        per:
          description: A duration such as 1h or 30d; 1d by default.
          type:
            - string
            - "null"
        redirects:
          description: Redirects that those links may serve.
          format: int64
          minimum: 0
          type:
            - integer
            - "null"
      type:
        - object
        - "null"
    Rebuilt:
      additionalProperties: false
      properties:
        members:
          description: In the periods that were in memory, and the current one.
          format: int64
          type: integer
      required:
        - members
      type: object
    Report:
      additionalProperties: false
      properties:
        closed_at:
          description: Left out while the report is open.
          format: date-time
          type: string
        closed_by:
          description: The email of whoever closed it.
          type: string
        created_at:
          format: date-time
          type: string
        id:
          format: int64
          type: integer
        link:
          $ref: "#/components/schemas/Link"
          description: Left out if it has been deleted.
        note:
          description: As written by whoever closed it.
          type: string
        outcome:
          description: What had become of the link when the report was closed.
          enum:
            - link_deleted
            - link_disabled
            - domain_blocked
            - owner_disabled
            - no_action
          type: string
        owner:
          description: The email of the link's owner. In a shared workspace, see the link's workspace and made_by.
          type: string
        reason:
          description: As the visitor wrote it.
          type: string
        short_url:
          type: string
      required:
        - id
        - short_url
        - reason
        - created_at
      type: object
    ReportPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Report"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    Revert:
      additionalProperties: false
      properties:
        version:
          description: Of an entry in the link's history.
          format: int64
          minimum: 1
          type: integer
      required:
        - version
      type: object
    RoleChange:
      additionalProperties: false
      properties:
        role:
          description: A viewer reads. An editor also writes. An owner also manages members, keys and settings.
          enum:
            - viewer
            - editor
            - owner
          type: string
      required:
        - role
      type: object
    Rule:
      additionalProperties: false
      properties:
        countries:
          description: ISO codes such as DE.
          items:
            type: string
          type:
            - array
            - "null"
        devices:
          description: desktop, mobile, tablet or other.
          items:
            type: string
          type:
            - array
            - "null"
        fallback_url:
          description: "If url has an app's scheme: the web address for a visitor without the app."
          type: string
        languages:
          description: Compared with the visitor's first choice of language; es matches es-ES.
          items:
            type: string
          type:
            - array
            - "null"
        percent:
          description: A share of the visitors who otherwise fit, beside the shares of the rules before it.
          format: double
          maximum: 100
          minimum: 0.01
          type: number
        systems:
          description: Windows, macOS, Linux, iOS, Android, ChromeOS, HarmonyOS or Other, in any case.
          items:
            type: string
          type:
            - array
            - "null"
        url:
          type: string
      required:
        - url
      type: object
    SSOBinding:
      additionalProperties: false
      properties:
        groups:
          description: Those of the user's groups that only the provider has given. Each sign-in replaces them.
          items:
            type: string
          type: array
        issuer:
          type: string
        subject:
          type: string
        warning:
          description: What the latest sign-in could not take from the provider.
          type: string
      required:
        - issuer
        - subject
        - groups
      type: object
    Session:
      additionalProperties: false
      properties:
        address:
          description: The IP address that they signed in from; empty if it is not known.
          type: string
        browser:
          description: Such as Firefox; empty if it is not known.
          type: string
        created_at:
          format: date-time
          type: string
        expires_at:
          format: date-time
          type: string
        id:
          type: string
        last_used_at:
          description: To within a minute.
          format: date-time
          type:
            - string
            - "null"
        method:
          description: How they signed in. A link is an invitation, or one that sets a password.
          enum:
            - password
            - link
            - sso
            - operator
          type: string
        system:
          description: Such as Linux; empty if it is not known.
          type: string
      required:
        - id
        - method
        - browser
        - system
        - address
        - created_at
        - last_used_at
        - expires_at
      type: object
    SessionList:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Session"
          type: array
      required:
        - items
      type: object
    Share:
      additionalProperties: false
      properties:
        clicks:
          format: int64
          type: integer
        value:
          type: string
      required:
        - value
        - clicks
      type: object
    SharedReport:
      additionalProperties: false
      properties:
        code:
          description: Only in the share of a link, unless that is gone.
          type: string
        created_at:
          format: date-time
          type: string
        domain:
          description: Goes with code.
          type: string
        expires_at:
          description: Null if it never expires.
          format: date-time
          type:
            - string
            - "null"
        has_password:
          type: boolean
        id:
          format: int64
          type: integer
        made_by:
          description: As in a link. Null if its maker has been deleted.
          type:
            - string
            - "null"
        state:
          description: Only an active share opens.
          enum:
            - active
            - expired
            - tag_merged
            - link_gone
          type: string
        tag:
          description: Only in the share of a tag.
          type: string
        title:
          type: string
        url:
          description: Its secret address. Left out for a caller who could not make a share.
          type: string
        workspace:
          description: The slug of its workspace, or personal.
          type: string
      required:
        - id
        - state
        - title
        - workspace
        - has_password
        - made_by
        - created_at
        - expires_at
      type: object
    SharedReportPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/SharedReport"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    SignInLink:
      additionalProperties: false
      properties:
        expires_at:
          format: date-time
          type: string
        url:
          type: string
      required:
        - url
        - expires_at
      type: object
    Standing:
      additionalProperties: false
      properties:
        around:
          description: "With around=N: 2N+1 entries, this one in the middle except at the ends."
          items:
            $ref: "#/components/schemas/Entry"
          type: array
        member:
          type: string
        percentile:
          description: The percentage of them who are ranked at or below this one.
          format: double
          type: number
        rank:
          format: int64
          type: integer
        reached_at:
          description: The time of the event that last changed the score.
          format: date-time
          type: string
        score:
          description: A 64-bit integer; a string of one with scores=string.
          oneOf:
            - format: int64
              type: integer
            - pattern: ^-?(0|[1-9][0-9]*)$
              type: string
        total:
          description: The members who have a score.
          format: int64
          type: integer
      required:
        - total
        - percentile
        - rank
        - member
        - score
        - reached_at
      type: object
    Stats:
      additionalProperties: false
      properties:
        bots:
          format: int64
          type: integer
        bots_unknown:
          description: True under any filter but country, since bots are counted by nothing else. bots is then 0.
          type: boolean
        browsers:
          items:
            $ref: "#/components/schemas/Share"
          type: array
        clicks:
          format: int64
          type: integer
        conversion_rate:
          description: The conversions of all events, divided by clicks; 0 without clicks.
          format: double
          type: number
        conversions:
          description: Those that were posted in the range, for each event and currency.
          items:
            $ref: "#/components/schemas/ConversionSum"
          type: array
        countries:
          description: ISO codes, or (unknown). By default, IP Geolocation by DB-IP, https://db-ip.com.
          items:
            $ref: "#/components/schemas/Share"
          type: array
        destinations:
          description: URLs, for a link that has had rules. Clicks from before that are (other).
          items:
            $ref: "#/components/schemas/Share"
          type: array
        devices:
          description: desktop, mobile, tablet or other.
          items:
            $ref: "#/components/schemas/Share"
          type: array
        from:
          description: "The start of what was counted: the range, widened to whole quarters of an hour."
          format: date-time
          type: string
        groups:
          description: Only with group_by. The most clicked come first, and (other) and (deleted) last.
          items:
            $ref: "#/components/schemas/StatsGroup"
          type: array
        links:
          description: How many links match. Only with a tag, domain, UTM value or group_by, and left out if it is 0.
          format: int64
          type: integer
        partial:
          description: True if a filter may have missed clicks, in quarters of an hour with very many combinations.
          type: boolean
        previous:
          $ref: "#/components/schemas/PreviousStats"
          description: Only with compare.
        referrers:
          description: Hosts, or (direct).
          items:
            $ref: "#/components/schemas/Share"
          type: array
        series:
          description: Every hour, day or month of the range. They add up to clicks.
          items:
            $ref: "#/components/schemas/Point"
          type: array
        systems:
          items:
            $ref: "#/components/schemas/Share"
          type: array
        to:
          description: Its end, which is left out.
          format: date-time
          type: string
        visitors:
          description: The distinct visitors of each UTC day, added up, within 2%. Null under a filter.
          format: int64
          type:
            - integer
            - "null"
      required:
        - from
        - to
        - clicks
        - visitors
        - bots
        - partial
        - series
        - countries
        - referrers
        - browsers
        - systems
        - devices
        - conversions
        - conversion_rate
      type: object
    StatsFigures:
      additionalProperties: false
      properties:
        clicks:
          format: int64
          type: integer
        conversion_rate:
          description: Left out if it is 0.
          format: double
          type: number
        conversions:
          description: Left out if there are none.
          items:
            $ref: "#/components/schemas/ConversionSum"
          type: array
      required:
        - clicks
      type: object
    StatsGroup:
      additionalProperties: false
      properties:
        clicks:
          format: int64
          type: integer
        conversion_rate:
          description: Left out if it is 0.
          format: double
          type: number
        conversions:
          description: Left out if there are none.
          items:
            $ref: "#/components/schemas/ConversionSum"
          type: array
        previous:
          $ref: "#/components/schemas/StatsFigures"
          description: Only with compare.
        value:
          description: (none) for the links that lack one. For a link it is the code, after the domain and a slash unless that is the main one.
          type: string
      required:
        - value
        - clicks
      type: object
    Tag:
      additionalProperties: false
      properties:
        links:
          description: How many links have it, without those in the bin.
          format: int64
          type: integer
        name:
          description: Tags ignore letter case. This is the spelling that was last given to a link.
          type: string
      required:
        - name
        - links
      type: object
    TagPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Tag"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    TagPatch:
      additionalProperties: false
      properties:
        name:
          description: The new name. If other links have that tag already, the two are merged.
          type: string
      required:
        - name
      type: object
    TestMail:
      additionalProperties: false
      properties:
        to:
          examples:
            - name@example.com
          type: string
      required:
        - to
      type: object
    Top:
      additionalProperties: false
      properties:
        ends_at:
          description: When the next period starts.
          format: date-time
          type:
            - string
            - "null"
        final:
          description: The period is closed, and all of its events are counted.
          type: boolean
        items:
          items:
            $ref: "#/components/schemas/Entry"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
        period:
          description: all, or a name such as 2026-12-24, 2026-W52 or 2026-12.
          type: string
        starts_at:
          description: Null on a board without periods.
          format: date-time
          type:
            - string
            - "null"
        total:
          description: The members who have a score.
          format: int64
          type: integer
      required:
        - period
        - starts_at
        - ends_at
        - final
        - total
        - items
        - next_cursor
      type: object
    Trending:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/TrendingLink"
          type: array
      required:
        - items
      type: object
    TrendingLink:
      additionalProperties: false
      properties:
        clicks:
          description: By people, in the period.
          format: int64
          type: integer
        link:
          $ref: "#/components/schemas/Link"
        rank:
          format: int64
          type: integer
      required:
        - rank
        - clicks
        - link
      type: object
    UTMPreset:
      additionalProperties: false
      properties:
        name:
          type: string
        utm_campaign:
          type: string
        utm_content:
          type: string
        utm_medium:
          examples:
            - email
          type: string
        utm_source:
          examples:
            - newsletter
          type: string
        utm_term:
          type: string
      required:
        - name
      type: object
    UTMPresetList:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/UTMPreset"
          type: array
      required:
        - items
      type: object
    UTMValues:
      additionalProperties: false
      properties:
        utm_campaign:
          type: string
        utm_content:
          type: string
        utm_medium:
          examples:
            - email
          type: string
        utm_source:
          examples:
            - newsletter
          type: string
        utm_term:
          type: string
      type: object
    Undo:
      additionalProperties: false
      properties:
        undo_id:
          description: From the result of the change.
          type: string
      required:
        - undo_id
      type: object
    Usage:
      additionalProperties: false
      properties:
        limit:
          format: int64
          type: integer
        of:
          enum:
            - creates
            - redirects
          type: string
        per:
          type: string
        resets_at:
          format: date-time
          type: string
        used:
          format: int64
          type: integer
      required:
        - of
        - used
        - limit
        - per
        - resets_at
      type: object
    User:
      additionalProperties: false
      properties:
        board_quota:
          description: The boards that they may own; 0 is no limit, and null the server's quota.
          format: int64
          type:
            - integer
            - "null"
        created_at:
          format: date-time
          type: string
        disabled:
          description: While true, their keys and sessions are refused, and their links answer 410.
          type: boolean
        email:
          description: Empty for the first key's holder, until the first administrator is made.
          type: string
        expiry_digest:
          description: Whether they are mailed about links that are about to expire, if the server sends mail.
          type: boolean
        groups:
          items:
            type: string
          type: array
        has_password:
          type: boolean
        id:
          format: int64
          type: integer
        invited_by:
          description: "If a workspace's invitation has made the account: who invited them. Until it is verified, that person may be the one who holds it."
          type: string
        last_sign_in_at:
          format: date-time
          type:
            - string
            - "null"
        locked:
          description: While true, their keys and sessions are refused. Their links and boards go on.
          type: boolean
        member_quota:
          description: The same for those boards' members, over all kept periods.
          format: int64
          type:
            - integer
            - "null"
        name:
          type: string
        role:
          enum:
            - admin
            - member
          type: string
        sso:
          $ref: "#/components/schemas/SSOBinding"
          description: Present once they have used single sign-on.
        two_factor:
          description: Whether signing in takes a code from an authenticator app.
          type: boolean
        verified:
          description: False until a mailed link, single sign-on or an administrator has confirmed the email. Until then no private link is shared with them.
          type: boolean
      required:
        - id
        - email
        - name
        - role
        - groups
        - locked
        - disabled
        - verified
        - board_quota
        - member_quota
        - expiry_digest
        - has_password
        - two_factor
        - created_at
        - last_sign_in_at
      type: object
    UserPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/User"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    UserPatch:
      additionalProperties: false
      properties:
        board_quota:
          description: 0 is no limit, and null the server's quota.
          format: int64
          minimum: 0
          type:
            - integer
            - "null"
        current_password:
          description: What an ordinary user needs to change their password.
          type: string
        disabled:
          type:
            - boolean
            - "null"
        email:
          type: string
        expiry_digest:
          description: False stops the mail about links that are about to expire.
          type: boolean
        groups:
          description: Replaces all groups.
          items:
            type: string
          type:
            - array
            - "null"
        locked:
          type:
            - boolean
            - "null"
        member_quota:
          description: 0 is no limit, and null the server's quota.
          format: int64
          minimum: 0
          type:
            - integer
            - "null"
        name:
          type:
            - string
            - "null"
        password:
          description: Also ends the user's sessions.
          type: string
        role:
          enum:
            - admin
            - member
          type: string
        verified:
          description: True vouches for whoever holds the account, and ends the links to it that were shown to someone.
          type: boolean
      type: object
    Verdict:
      additionalProperties: false
      properties:
        checked:
          description: The members that the ledger has, over all periods.
          format: int64
          type: integer
        mismatches:
          description: What the index had wrong. If there were any, it has been made again.
          format: int64
          type: integer
      required:
        - checked
        - mismatches
      type: object
    Webhook:
      additionalProperties: false
      properties:
        created_at:
          format: date-time
          type: string
        created_by:
          description: The email of the user who made it.
          type: string
        disabled_reason:
          description: Null, or why the server has turned it off.
          type:
            - string
            - "null"
        enabled:
          type: boolean
        events:
          items:
            type: string
          type: array
        failing_since:
          description: Null, or since when every attempt has failed.
          format: date-time
          type:
            - string
            - "null"
        format:
          description: json, slack or discord.
          type: string
        id:
          format: int64
          type: integer
        pending:
          description: How many deliveries are waiting. Beyond about 1,000, events wait uncounted.
          format: int64
          type: integer
        url:
          type: string
        workspace:
          type: string
      required:
        - id
        - workspace
        - url
        - events
        - format
        - enabled
        - disabled_reason
        - failing_since
        - pending
        - created_by
        - created_at
      type: object
    WebhookList:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Webhook"
          type: array
        next_cursor:
          description: Always null, since they fit on one page.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    WebhookPatch:
      additionalProperties: false
      properties:
        enabled:
          description: What happens while it is off is never sent.
          type: boolean
        events:
          items:
            type: string
          type:
            - array
            - "null"
        format:
          description: json, slack or discord.
          type: string
        url:
          type: string
      type: object
    Workspace:
      additionalProperties: false
      properties:
        board_quota:
          description: The boards that it may have; 0 is no limit, and null the server's quota.
          format: int64
          type:
            - integer
            - "null"
        created_at:
          format: date-time
          type: string
        member_quota:
          description: The same for the players on those boards, over all kept periods.
          format: int64
          type:
            - integer
            - "null"
        name:
          type: string
        quota:
          $ref: "#/components/schemas/WorkspaceQuota"
          description: Null unless an administrator has set one.
        role:
          description: The caller's. An administrator owns every workspace.
          enum:
            - viewer
            - editor
            - owner
          type: string
        slug:
          type: string
      required:
        - slug
        - name
        - role
        - quota
        - board_quota
        - member_quota
        - created_at
      type: object
    WorkspaceGroup:
      additionalProperties: false
      properties:
        name:
          type: string
        role:
          enum:
            - viewer
            - editor
            - owner
          type: string
      required:
        - name
        - role
      type: object
    WorkspaceGroups:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/WorkspaceGroup"
          type: array
      required:
        - items
      type: object
    WorkspaceKey:
      additionalProperties: false
      properties:
        hint:
          type: string
        id:
          format: int64
          type: integer
        name:
          type: string
        workspace:
          description: A slug.
          type: string
      required:
        - id
        - name
        - hint
        - workspace
      type: object
    WorkspaceMember:
      additionalProperties: false
      properties:
        email:
          type: string
        name:
          type: string
        role:
          enum:
            - viewer
            - editor
            - owner
          type: string
        status:
          description: "invited: has yet to sign in. unverified: gets the role once their email is verified."
          enum:
            - active
            - invited
            - unverified
            - locked
          type: string
      required:
        - email
        - name
        - role
        - status
      type: object
    WorkspaceMemberPage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/WorkspaceMember"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    WorkspacePage:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Workspace"
          type: array
        next_cursor:
          description: The cursor of the next page; null on the last.
          type:
            - string
            - "null"
      required:
        - items
        - next_cursor
      type: object
    WorkspacePatch:
      additionalProperties: false
      properties:
        board_quota:
          description: 0 is no limit, and null the server's quota.
          format: int64
          minimum: 0
          type:
            - integer
            - "null"
        member_quota:
          description: 0 is no limit, and null the server's quota.
          format: int64
          minimum: 0
          type:
            - integer
            - "null"
        name:
          type:
            - string
            - "null"
        quota:
          $ref: "#/components/schemas/WorkspaceQuota"
        slug:
          description: The old one stops working at once.
          type: string
      type: object
    WorkspaceQuota:
      additionalProperties: false
      properties:
        creates:
          description: Links that its members and keys together may create in a period.
          format: int64
          minimum: 0
          type:
            - integer
            - "null"
        per:
          description: A duration such as 1h or 30d; 1d by default.
          type:
            - string
            - "null"
      type:
        - object
        - "null"
    WorkspaceSummary:
      additionalProperties: false
      properties:
        board_quota:
          description: The boards that it may have; 0 is no limit, and null the server's quota.
          format: int64
          type:
            - integer
            - "null"
        boards:
          format: int64
          type: integer
        created_at:
          format: date-time
          type: string
        groups:
          format: int64
          type: integer
        has_owner:
          description: False if only administrators can manage it.
          type: boolean
        keys:
          format: int64
          type: integer
        links:
          $ref: "#/components/schemas/LinkCount"
        member_quota:
          description: The same for the players on those boards, over all kept periods.
          format: int64
          type:
            - integer
            - "null"
        members:
          description: Not counting those who are members through a group.
          format: int64
          type: integer
        name:
          type: string
        quota:
          $ref: "#/components/schemas/WorkspaceQuota"
          description: Null unless an administrator has set one.
        role:
          description: The caller's. An administrator owns every workspace.
          enum:
            - viewer
            - editor
            - owner
          type: string
        slug:
          type: string
      required:
        - members
        - groups
        - keys
        - boards
        - links
        - has_owner
        - slug
        - name
        - role
        - quota
        - board_quota
        - member_quota
        - created_at
      type: object
  securitySchemes:
    key:
      scheme: bearer
      type: http
info:
  description: |
    Short links and leaderboards. Times are RFC 3339, and errors are RFC 9457 problems.

    | Error code | Status | Meaning |
    |---|---|---|
    | `malformed_request` | 400 | The request is not well-formed HTTP, or its query or form cannot be parsed. |
    | `malformed_json` | 400 | The body is missing, or is not JSON in UTF-8. |
    | `incomplete_body` | 400 | The body was cut short or wrongly chunked. |
    | `credentials_required` | 401 | The request needs an API key or a session. |
    | `invalid_credentials` | 401 | The API key, session or password is wrong. |
    | `credentials_expired` | 401 | The API key or session has expired. |
    | `key_revoked` | 401 | The API key has been revoked. |
    | `account_disabled` | 401 | An administrator has disabled the account. |
    | `account_locked` | 401 | An administrator has locked the account. |
    | `two_factor_required` | 401 | The session opens nothing until its user has set up a second factor. |
    | `admin_required` | 403 | Only an administrator may do this. |
    | `role_required` | 403 | The caller's role in the workspace does not allow this. |
    | `domain_not_allowed` | 403 | The short domain is kept to other workspaces. |
    | `scope_required` | 403 | The API key lacks the scope for this. |
    | `exceeds_own_rights` | 403 | A key cannot be given more than its maker has. |
    | `wrong_password` | 403 | The current password is missing or wrong. |
    | `wrong_code` | 403 | The code from the second factor is wrong, or has been used. |
    | `local_key_required` | 403 | Only a command on the server's own machine may do this, and no API key. |
    | `sign_up_closed` | 403 | This server takes no sign-ups. |
    | `email_unverified` | 403 | The caller's email has yet to be verified. |
    | `passwords_disabled` | 403 | This server has --no-passwords, so an account cannot have or use a password. |
    | `sso_refused` | 403 | The single sign-on was cancelled or is stale, or no account may be bound to it. |
    | `cross_site_form` | 403 | The form was sent from another site. |
    | `route_not_found` | 404 | There is no such route or page. |
    | `link_not_found` | 404 | There is no such link. |
    | `undo_not_found` | 404 | No bulk change with this `undo_id` has a link left that the caller may see. |
    | `tag_not_found` | 404 | No link in the workspace has the tag. |
    | `share_not_found` | 404 | There is no such share. |
    | `preset_not_found` | 404 | The workspace has no UTM preset of that name. |
    | `board_not_found` | 404 | There is no such board. |
    | `period_not_found` | 404 | The board no longer keeps this period. |
    | `member_not_found` | 404 | The member has no score in this period. |
    | `user_not_found` | 404 | There is no such user. |
    | `workspace_not_found` | 404 | There is no such workspace, or the caller is not a member of it. |
    | `membership_not_found` | 404 | The user or group has no role in the workspace. |
    | `key_not_found` | 404 | There is no such API key. |
    | `session_not_found` | 404 | The user has no such session. |
    | `job_not_found` | 404 | There is no such job, or it is no longer kept. |
    | `webhook_not_found` | 404 | There is no such webhook. |
    | `delivery_not_found` | 404 | The webhook has no such delivery, or its log no longer has it. |
    | `report_not_found` | 404 | There is no such abuse report. |
    | `domain_not_found` | 404 | There is no such short domain, or the caller may make no links on it. |
    | `domain_not_blocked` | 404 | The domain is not on the blocklist. |
    | `token_not_found` | 404 | The link for set-up, a sign-up, a confirmation or a new password is used up or has expired. |
    | `method_not_allowed` | 405 | The route does not take this method. The header Allow lists those that it takes. |
    | `request_timeout` | 408 | The request arrived too slowly. |
    | `conflict` | 409 | What is stored does not allow this, or has changed since it was read. |
    | `alias_taken` | 409 | Another link has the alias or code, or had it. |
    | `link_not_deleted` | 409 | The link is not in the bin. |
    | `board_name_taken` | 409 | Another board has the name. |
    | `email_taken` | 409 | Another account has the email. |
    | `slug_taken` | 409 | Another workspace has the slug. |
    | `domain_taken` | 409 | The name is a short domain or another name of one, or has links of its own. |
    | `workspace_not_empty` | 409 | The workspace still has links or boards. |
    | `last_owner` | 409 | The workspace would be left without an owner. |
    | `key_limit_reached` | 409 | The user has had as many API keys as are allowed. |
    | `job_finished` | 409 | The job is done or has failed, and so cannot be cancelled. |
    | `job_cancelled` | 409 | The job that the request was waiting for has been cancelled. |
    | `webhook_disabled` | 409 | The webhook is turned off, and so cannot send a delivery again. |
    | `root_user_protected` | 409 | The first account always stays an active administrator. |
    | `cursor_expired` | 410 | Some of the clicks after the cursor are no longer kept. |
    | `body_too_large` | 413 | The body is larger than this route takes. |
    | `batch_too_large` | 413 | The batch takes too much room as it is stored. Split it. |
    | `file_too_large` | 413 | The file to import, or a part of it, is over a limit. |
    | `wrong_node` | 421 | This node does not have the role api. |
    | `invalid_value` | 422 | A value has the wrong type or form, or is not one of the choices. |
    | `required` | 422 | A field is missing or empty. |
    | `unknown_field` | 422 | The request does not take this field or parameter. |
    | `duplicate_field` | 422 | A field or parameter is given more than once. |
    | `incompatible_fields` | 422 | A field cannot be given together with another. |
    | `too_long` | 422 | A text is longer than its limit. |
    | `too_short` | 422 | A text is shorter than its minimum. |
    | `too_many_items` | 422 | A list has more items than its limit. |
    | `out_of_range` | 422 | A number or a time is outside its range. |
    | `limit_reached` | 422 | There is no room for another ban, group, member, workspace, webhook, share, preset, short domain or blocked domain. |
    | `invalid_cursor` | 422 | The cursor did not come from this list. |
    | `idempotency_key_reused` | 422 | The Idempotency-Key was used for another request. |
    | `invalid_url` | 422 | The destination, or a webhook's URL, is not one that this server accepts. |
    | `url_blocked` | 422 | The destination's domain is on the blocklist. |
    | `url_already_short` | 422 | The destination is one of this server's own short URLs. |
    | `invalid_alias` | 422 | The alias has a character that it cannot have. |
    | `alias_reserved` | 422 | The alias is a name that the server keeps for itself. |
    | `unknown_domain` | 422 | This server has no such short domain. |
    | `unknown_user` | 422 | A field names someone who has no account. |
    | `invalid_recipient` | 422 | The user in transfer_to cannot take over links and boards. |
    | `mail_refused` | 422 | The mail server has refused a mail for good. |
    | `period_closed` | 422 | A score event is in a period that has closed for good. |
    | `invalid_click_id` | 422 | A conversion's click_id is not from a link of this workspace, or has been changed. |
    | `click_id_expired` | 422 | A conversion's click_id is more than 90 days old. |
    | `invalid_file` | 422 | The file to import is damaged, or is not in a known format. |
    | `invalid_row` | 422 | A row of the file to import cannot be read as a link or a score. |
    | `row_adjusted` | 422 | Only in an import's report: the row was imported, but with a change. |
    | `map_required` | 422 | The file's columns are unclear. Name them with map. |
    | `choice_required` | 422 | The file's dates, numbers or codes could mean two things. Give one of the error's choices. |
    | `encoding_required` | 422 | The file is not UTF-8. Name its encoding. |
    | `rate_limited` | 429 | The caller has done this too often. Wait for Retry-After. |
    | `quota_exceeded` | 429 | A quota of links, redirects, boards, events or members is used up. |
    | `concurrency_limited` | 429 | The caller has too many such requests under way at once. |
    | `board_backlogged` | 429 | Score events arrive faster than the board can rank them. |
    | `headers_too_large` | 431 | The URL and the headers together are over the limit. |
    | `internal_error` | 500 | The server failed. Its log has the cause. |
    | `not_supported` | 501 | This server, as it is configured, cannot do this. |
    | `store_unavailable` | 503 | A database, queue or disk is out of reach, full or too slow. |
    | `overloaded` | 503 | The server has more of this work than it can take. |
    | `contended` | 503 | Too many requests are changing the same thing. |
    | `shutting_down` | 503 | This node is stopping. |
    | `job_interrupted` | 503 | The node that was running the job, or storing its file, has stopped. |
    | `provider_unavailable` | 503 | The provider of single sign-on is out of reach, or its answer is not accepted. The log has the cause. |
    | `mail_unavailable` | 503 | The mail server is out of reach, has refused this server's password, or takes no mail for now. |
    | `board_not_ready` | 503 | The board is loading, catching up or being repaired. |
    | `board_damaged` | 503 | The board's stored scores cannot be read. Restore a backup. |
  title: Shortlist
  version: "1"
openapi: 3.1.0
paths:
  /api/v1/audit:
    get:
      operationId: list-audit
      parameters:
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
        - description: "Only what this person did: the email that they have now, or had then."
          explode: false
          in: query
          name: user
          schema:
            description: "Only what this person did: the email that they have now, or had then."
            type: string
        - description: Only this action, such as link.edit, or all of one kind, such as link.
          explode: false
          in: query
          name: action
          schema:
            description: Only this action, such as link.edit, or all of one kind, such as link.
            type: string
        - description: "Only what was done to something with this in its name: a code, an email, a board or a blocked domain."
          explode: false
          in: query
          name: subject
          schema:
            description: "Only what was done to something with this in its name: a code, an email, a board or a blocked domain."
            type: string
        - description: An RFC 3339 time, or a date in tz.
          explode: false
          in: query
          name: from
          schema:
            description: An RFC 3339 time, or a date in tz.
            type: string
        - description: An RFC 3339 time, which is left out, or a date in tz, which is counted in.
          explode: false
          in: query
          name: to
          schema:
            description: An RFC 3339 time, which is left out, or a date in tz, which is counted in.
            type: string
        - description: An IANA time zone. By default, UTC.
          explode: false
          in: query
          name: tz
          schema:
            description: An IANA time zone. By default, UTC.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AuditPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List who changed what, newest first
      tags:
        - Administration
      x-scope: admin
  /api/v1/blocklist:
    get:
      operationId: list-blocks
      parameters:
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BlockPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List the blocked domains
      tags:
        - Administration
      x-scope: admin
    post:
      operationId: add-blocks
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewBlocks"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Blocked"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Block domains, and so every link to them
      tags:
        - Administration
      x-scope: admin
  /api/v1/blocklist/{domain}:
    delete:
      operationId: remove-block
      parameters:
        - in: path
          name: domain
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Unblock a domain
      tags:
        - Administration
      x-scope: admin
    get:
      operationId: get-block-status
      parameters:
        - in: path
          name: domain
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BlockStatus"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Tell whether a domain is blocked
      tags:
        - Administration
      x-scope: admin
  /api/v1/board-usage:
    get:
      operationId: get-board-usage
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BoardUsage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get your use of the quotas on boards
      tags:
        - Boards
      x-scope: boards:read
  /api/v1/boards:
    get:
      operationId: list-boards
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BoardPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List your boards
      tags:
        - Boards
      x-scope: boards:read
    post:
      operationId: create-board
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewBoard"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Board"
          description: Created
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Create a board
      tags:
        - Boards
      x-scope: boards:write
  /api/v1/boards/{name}:
    delete:
      operationId: delete-board
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Delete a board with all of its scores
      tags:
        - Boards
      x-scope: boards:write
    get:
      operationId: get-board
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Board"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a board's settings
      tags:
        - Boards
      x-scope: boards:read
    patch:
      operationId: edit-board
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/BoardPatch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Board"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Change a board
      tags:
        - Boards
      x-scope: boards:write
  /api/v1/boards/{name}/bans:
    get:
      operationId: list-bans
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BanPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List those who are banned
      tags:
        - Boards
      x-scope: boards:read
  /api/v1/boards/{name}/bans/{member}:
    delete:
      operationId: lift-ban
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: Percent-encoded.
          in: path
          name: member
          required: true
          schema:
            description: Percent-encoded.
            type: string
      responses:
        "204":
          description: No Content
          headers:
            Shortlist-Was-Banned:
              schema:
                description: Whether the member was banned before this request.
                type: boolean
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Lift a ban
      tags:
        - Boards
      x-scope: boards:write
  /api/v1/boards/{name}/events:
    post:
      operationId: post-events
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: Up to 255 characters. For a day, a repeat of the request takes effect once and gets the same answer.
          in: header
          name: Idempotency-Key
          schema:
            description: Up to 255 characters. For a day, a repeat of the request takes effect once and gets the same answer.
            type: string
        - description: Wait up to five seconds until reads show the events, and then answer 200.
          explode: false
          in: query
          name: wait
          schema:
            description: Wait up to five seconds until reads show the events, and then answer 200.
            type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Events"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Posted"
          description: The events are durable, and reads show them
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Posted"
          description: The events are durable
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Add up to 10,000 events, all or none
      tags:
        - Boards
      x-scope: scores:write
  /api/v1/boards/{name}/export:
    get:
      operationId: export-board
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
          explode: false
          in: query
          name: period
          schema:
            description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
            type: string
        - explode: false
          in: query
          name: format
          schema:
            default: csv
            enum:
              - csv
              - jsonl
            type: string
      responses:
        "200":
          content:
            application/jsonl:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
            text/csv:
              schema:
                type: string
          description: The file
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Export a ranking
      tags:
        - Transfer
      x-scope: boards:read
  /api/v1/boards/{name}/imports:
    post:
      description: "The body is the file: CSV, TSV, xlsx, JSON or JSON Lines. If a row is bad, it is reported and nothing goes in. It may be repeated."
      operationId: import-scores
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: Report what would happen, and change nothing.
          explode: false
          in: query
          name: dry_run
          schema:
            description: Report what would happen, and change nothing.
            type: boolean
        - description: Fields and their columns, by name or number, as in member:Team,value:3. With no column, a field is left out.
          explode: false
          in: query
          name: map
          schema:
            description: Fields and their columns, by name or number, as in member:Team,value:3. With no column, a field is left out.
            type: string
        - description: Such as windows-1252. Required unless the file is UTF-8 or has a byte-order mark.
          explode: false
          in: query
          name: encoding
          schema:
            description: Such as windows-1252. Required unless the file is UTF-8 or has a byte-order mark.
            type: string
        - description: For dates such as 04/03/2025, where their column does not settle it.
          explode: false
          in: query
          name: date_order
          schema:
            description: For dates such as 04/03/2025, where their column does not settle it.
            enum:
              - dmy
              - mdy
              - ymd
            type: string
        - description: The zone of times that name none; the board's by default.
          explode: false
          in: query
          name: tz
          schema:
            description: The zone of times that name none; the board's by default.
            type: string
        - description: For values such as 1,000, where their column does not settle it.
          explode: false
          in: query
          name: decimal_mark
          schema:
            description: For values such as 1,000, where their column does not settle it.
            enum:
              - point
              - comma
            type: string
        - description: "For values with fractions: how many decimals to keep, from 0 to 18. With 2, 192.27 becomes 19227."
          explode: false
          in: query
          name: decimals
          schema:
            description: "For values with fractions: how many decimals to keep, from 0 to 18. With 2, 192.27 becomes 19227."
            type: string
        - description: Add the valid rows even if others are not. By default such a file adds nothing.
          explode: false
          in: query
          name: skip_invalid
          schema:
            description: Add the valid rows even if others are not. By default such a file adds nothing.
            type: boolean
        - description: A board takes the same scores once, or once for each ID. Give a new one to add them again.
          explode: false
          in: query
          name: id
          schema:
            description: A board takes the same scores once, or once for each ID. Give a new one to add them again.
            type: string
        - description: "Answer with JSON Lines as the import goes on: reports that add up to the whole."
          explode: false
          in: query
          name: parts
          schema:
            description: "Answer with JSON Lines as the import goes on: reports that add up to the whole."
            type: boolean
        - description: Answer 202 with a job, whose result is the report. For files of up to 256 MiB.
          explode: false
          in: query
          name: async
          schema:
            description: Answer 202 with a job, whose result is the report. For files of up to 256 MiB.
            type: boolean
      requestBody:
        content:
          application/octet-stream:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ImportReport"
            application/jsonl:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
          description: What has become of the rows
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: With async, the job that imports the file
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Import a file of scores
      tags:
        - Transfer
      x-scope: scores:write
  /api/v1/boards/{name}/lookup:
    post:
      description: On a public board this needs no key, and allows any origin.
      operationId: lookup-members
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
          explode: false
          in: query
          name: period
          schema:
            description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
            type: string
        - description: string puts scores in quotes, for JavaScript, whose numbers are exact only up to 2^53.
          explode: false
          in: query
          name: scores
          schema:
            description: string puts scores in quotes, for JavaScript, whose numbers are exact only up to 2^53.
            enum:
              - number
              - string
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Lookup"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Entries"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      security:
        - key: []
        - {}
      summary: Get the ranks of up to 1,000 members
      tags:
        - Boards
      x-scope: boards:read
  /api/v1/boards/{name}/members/{member}:
    delete:
      operationId: remove-member
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
          explode: false
          in: query
          name: period
          schema:
            description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
            type: string
        - description: Percent-encoded.
          in: path
          name: member
          required: true
          schema:
            description: Percent-encoded.
            type: string
        - description: Also remove them from every open period, and drop their later events.
          explode: false
          in: query
          name: ban
          schema:
            description: Also remove them from every open period, and drop their later events.
            type: boolean
      responses:
        "204":
          description: No Content
          headers:
            Shortlist-Had-Score:
              schema:
                description: Whether the member had a score in the period. It is left out if the index cannot say, as while it is loading.
                enum:
                  - "true"
                  - "false"
                type: string
            Shortlist-Was-Banned:
              schema:
                description: Whether the member was banned before this request.
                type: boolean
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Remove or ban a member
      tags:
        - Boards
      x-scope: boards:write
    get:
      description: On a public board this needs no key, and allows any origin.
      operationId: get-member
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
          explode: false
          in: query
          name: period
          schema:
            description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
            type: string
        - description: string puts scores in quotes, for JavaScript, whose numbers are exact only up to 2^53.
          explode: false
          in: query
          name: scores
          schema:
            description: string puts scores in quotes, for JavaScript, whose numbers are exact only up to 2^53.
            enum:
              - number
              - string
            type: string
        - description: Percent-encoded.
          in: path
          name: member
          required: true
          schema:
            description: Percent-encoded.
            type: string
        - description: Adds this many entries on each side.
          explode: false
          in: query
          name: around
          schema:
            description: Adds this many entries on each side.
            format: int64
            maximum: 500
            minimum: 0
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Standing"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      security:
        - key: []
        - {}
      summary: Get a member's rank
      tags:
        - Boards
      x-scope: boards:read
  /api/v1/boards/{name}/rebuild:
    post:
      operationId: rebuild-board
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: Only this period; all by default.
          explode: false
          in: query
          name: period
          schema:
            description: Only this period; all by default.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Rebuilt"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Make the index again from the ledger
      tags:
        - Boards
      x-scope: boards:write
  /api/v1/boards/{name}/stream:
    get:
      description: "Each message is a top, as JSON: one at once, and then one for each change, at most five a second. If access is lost, the last message has the event type problem, and is a Problem. On a public board this needs no key, and allows any origin."
      operationId: stream-top
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
          explode: false
          in: query
          name: period
          schema:
            description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
            type: string
        - description: string puts scores in quotes, for JavaScript, whose numbers are exact only up to 2^53.
          explode: false
          in: query
          name: scores
          schema:
            description: string puts scores in quotes, for JavaScript, whose numbers are exact only up to 2^53.
            enum:
              - number
              - string
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
      responses:
        "200":
          content:
            text/event-stream:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Top"
                  - $ref: "#/components/schemas/Problem"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      security:
        - key: []
        - {}
      summary: Follow the top, as server-sent events
      tags:
        - Boards
      x-scope: boards:read
  /api/v1/boards/{name}/top:
    get:
      description: On a public board this needs no key, and allows any origin.
      operationId: get-top
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
          explode: false
          in: query
          name: period
          schema:
            description: current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12.
            type: string
        - description: string puts scores in quotes, for JavaScript, whose numbers are exact only up to 2^53.
          explode: false
          in: query
          name: scores
          schema:
            description: string puts scores in quotes, for JavaScript, whose numbers are exact only up to 2^53.
            enum:
              - number
              - string
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Top"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      security:
        - key: []
        - {}
      summary: Get the ranking, from the top
      tags:
        - Boards
      x-scope: boards:read
  /api/v1/boards/{name}/verify:
    post:
      operationId: verify-board
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: Only this period; all by default.
          explode: false
          in: query
          name: period
          schema:
            description: Only this period; all by default.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Verdict"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Compare the index with the ledger, and repair it
      tags:
        - Boards
      x-scope: boards:write
  /api/v1/clicks:
    get:
      operationId: get-clicks
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: A next_cursor, a click's id, or now. Without one, it starts at the oldest click that is not about to be deleted.
          explode: false
          in: query
          name: cursor
          schema:
            description: A next_cursor, a click's id, or now. Without one, it starts at the oldest click that is not about to be deleted.
            type: string
        - description: For json, 100 by default and at most 1000. The other formats have all clicks by default.
          explode: false
          in: query
          name: limit
          schema:
            description: For json, 100 by default and at most 1000. The other formats have all clicks by default.
            format: int64
            minimum: 1
            type: integer
        - explode: false
          in: query
          name: format
          schema:
            default: json
            enum:
              - json
              - jsonl
              - csv
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ClickPage"
            application/jsonl:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
            text/csv:
              schema:
                type: string
          description: The clicks
          headers:
            Next-Cursor:
              description: The next_cursor, in every format.
              schema:
                type: string
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "410":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Gone
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List or stream single clicks, oldest first
      tags:
        - Statistics
      x-scope: stats:read
  /api/v1/conversions:
    post:
      operationId: post-conversion
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewConversion"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ConversionResult"
          description: Accepted
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Count a sign-up or a sale under the click that led to it
      tags:
        - Statistics
      x-scope: conversions:write
  /api/v1/directory:
    get:
      description: The working links of all workspaces whose visibility is signed_in, except those with a long code. They are in order of domain, and then of alias. It takes the key of a user whose email is confirmed.
      operationId: list-directory
      parameters:
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
        - description: Words, each of which is in the code, the title or the destination. Case is ignored.
          explode: false
          in: query
          name: q
          schema:
            description: Words, each of which is in the code, the title or the destination. Case is ignored.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DirectoryPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List the links that open for anyone who is signed in
      tags:
        - Links
      x-scope: links:read
  /api/v1/domains:
    get:
      operationId: list-domains
      parameters:
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
        - description: A part of one of a domain's names, or of its brand's.
          explode: false
          in: query
          name: q
          schema:
            description: A part of one of a domain's names, or of its brand's.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DomainPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List the domains on which you may make links, or as an administrator all
      tags:
        - Domains
      x-scope: any
    post:
      operationId: add-domain
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewDomain"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Domain"
          description: Created
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Add a short domain
      tags:
        - Domains
      x-scope: admin
  /api/v1/domains/{host}:
    delete:
      operationId: delete-domain
      parameters:
        - in: path
          name: host
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Stop serving a domain, and keep its links
      tags:
        - Domains
      x-scope: admin
    get:
      operationId: get-domain
      parameters:
        - in: path
          name: host
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Domain"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a domain
      tags:
        - Domains
      x-scope: any
    patch:
      operationId: edit-domain
      parameters:
        - in: path
          name: host
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/DomainPatch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Domain"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Change a domain
      tags:
        - Domains
      x-scope: admin
  /api/v1/excluded-networks:
    get:
      operationId: get-excluded-networks
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ExcludedNetworks"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get the networks whose clicks are left out
      tags:
        - Statistics
      x-scope: links:read
    put:
      description: This is for the workspace's owners. Clicks that have been counted stay.
      operationId: set-excluded-networks
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ExcludedNetworks"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ExcludedNetworks"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Replace the networks whose clicks are left out
      tags:
        - Statistics
      x-scope: all
  /api/v1/export:
    get:
      operationId: export-links
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - explode: false
          in: query
          name: format
          schema:
            default: csv
            enum:
              - csv
              - jsonl
            type: string
        - description: "For an administrator: the email of the user whose links to export, or all."
          explode: false
          in: query
          name: user
          schema:
            description: "For an administrator: the email of the user whose links to export, or all."
            type: string
      responses:
        "200":
          content:
            application/jsonl:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
            text/csv:
              schema:
                type: string
          description: The file
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Export your links
      tags:
        - Transfer
      x-scope: links:read
  /api/v1/imports:
    post:
      description: "The body is the file: CSV, TSV, xlsx, JSON, JSON Lines, YAML, a list of URLs, a MySQL dump of YOURLS, or the redirects of Netlify, nginx or Apache. A bad row is reported, and the rest goes in. It may be repeated."
      operationId: import-links
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: Report what would happen, and change nothing.
          explode: false
          in: query
          name: dry_run
          schema:
            description: Report what would happen, and change nothing.
            type: boolean
        - description: For dates such as 04/03/2025, where their column does not settle it.
          explode: false
          in: query
          name: date_order
          schema:
            description: For dates such as 04/03/2025, where their column does not settle it.
            enum:
              - dmy
              - mdy
              - ymd
            type: string
        - description: The zone of times that name none; UTC by default.
          explode: false
          in: query
          name: tz
          schema:
            description: The zone of times that name none; UTC by default.
            type: string
        - description: Such as windows-1252. Required unless the file is UTF-8 or has a byte-order mark.
          explode: false
          in: query
          name: encoding
          schema:
            description: Such as windows-1252. Required unless the file is UTF-8 or has a byte-order mark.
            type: string
        - description: For rows whose own host is not served here; the main one by default.
          explode: false
          in: query
          name: domain
          schema:
            description: For rows whose own host is not served here; the main one by default.
            type: string
        - description: Whether what the short URLs have before their codes, such as /yourls/, becomes part of the codes.
          explode: false
          in: query
          name: prefix
          schema:
            description: Whether what the short URLs have before their codes, such as /yourls/, becomes part of the codes.
            enum:
              - keep
              - drop
            type: string
        - description: Fields and their columns, by name or number, as in url:Target,code:2. With no column, a field is left out.
          explode: false
          in: query
          name: map
          schema:
            description: Fields and their columns, by name or number, as in url:Target,code:2. With no column, a field is left out.
            type: string
        - description: "For an administrator: the email of the user who is to own the links."
          explode: false
          in: query
          name: user
          schema:
            description: "For an administrator: the email of the user who is to own the links."
            type: string
        - description: "Answer with JSON Lines as the import goes on: reports that add up to the whole."
          explode: false
          in: query
          name: parts
          schema:
            description: "Answer with JSON Lines as the import goes on: reports that add up to the whole."
            type: boolean
        - description: Answer 202 with a job, whose result is the report. For files of up to 256 MiB.
          explode: false
          in: query
          name: async
          schema:
            description: Answer 202 with a job, whose result is the report. For files of up to 256 MiB.
            type: boolean
      requestBody:
        content:
          application/octet-stream:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ImportReport"
            application/jsonl:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
          description: What has become of the rows
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: With async, the job that imports the file
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Import a file of links
      tags:
        - Transfer
      x-scope: links:write
  /api/v1/jobs:
    get:
      operationId: list-jobs
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/JobPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List your jobs, or as an administrator everyone's
      tags:
        - Jobs
      x-scope: any
  /api/v1/jobs/{id}:
    delete:
      operationId: cancel-job
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Cancel a job
      tags:
        - Jobs
      x-scope: that of the job
    get:
      operationId: get-job
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a job, with its progress and result
      tags:
        - Jobs
      x-scope: that of the job
  /api/v1/keys:
    get:
      operationId: list-keys
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
        - description: Only the keys of the user with this email.
          explode: false
          in: query
          name: user
          schema:
            description: Only the keys of the user with this email.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/KeyPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List your keys, or as an administrator everyone's
      tags:
        - Keys
      x-scope: any
    post:
      operationId: create-key
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewKey"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CreatedKey"
          description: Created
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Create an API key
      tags:
        - Keys
      x-scope: any
  /api/v1/keys/{id}:
    delete:
      operationId: revoke-key
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
        - description: Let the keys that it has made go on working, as when you replace a key with one of those.
          explode: false
          in: query
          name: keep_children
          schema:
            description: Let the keys that it has made go on working, as when you replace a key with one of those.
            type: boolean
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Revoke a key, and the keys that it has made
      tags:
        - Keys
      x-scope: any
    get:
      operationId: get-key
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Key"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a key, with its use of quotas
      tags:
        - Keys
      x-scope: any
    patch:
      operationId: edit-key
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/KeyPatch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Key"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Change a key
      tags:
        - Keys
      x-scope: any
  /api/v1/link-count:
    get:
      operationId: count-links
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: Words, each of which must be in the code, the URL, the title or a tag. Case is ignored.
          explode: false
          in: query
          name: q
          schema:
            description: Words, each of which must be in the code, the URL, the title or a tag. Case is ignored.
            type: string
        - description: A tag that the links must have. Repeat it to require several.
          explode: true
          in: query
          name: tag
          schema:
            description: A tag that the links must have. Repeat it to require several.
            items:
              type: string
            type:
              - array
              - "null"
        - description: Links in the bin are listed only with deleted, the latest deleted first.
          explode: false
          in: query
          name: state
          schema:
            description: Links in the bin are listed only with deleted, the latest deleted first.
            enum:
              - active
              - scheduled
              - expired
              - exhausted
              - disabled
              - deleted
            type: string
        - description: "For an administrator: the email of the user whose links to list."
          explode: false
          in: query
          name: user
          schema:
            description: "For an administrator: the email of the user whose links to list."
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/LinkCount"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "501":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Implemented
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Count the links that match
      tags:
        - Links
      x-scope: links:read
  /api/v1/links:
    get:
      description: A server with its links on Cassandra lists them only newest first, all or with one tag. It answers 501 to q, state, sort=clicks and a second tag.
      operationId: list-links
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
        - description: Words, each of which must be in the code, the URL, the title or a tag. Case is ignored.
          explode: false
          in: query
          name: q
          schema:
            description: Words, each of which must be in the code, the URL, the title or a tag. Case is ignored.
            type: string
        - description: A tag that the links must have. Repeat it to require several.
          explode: true
          in: query
          name: tag
          schema:
            description: A tag that the links must have. Repeat it to require several.
            items:
              type: string
            type:
              - array
              - "null"
        - description: Links in the bin are listed only with deleted, the latest deleted first.
          explode: false
          in: query
          name: state
          schema:
            description: Links in the bin are listed only with deleted, the latest deleted first.
            enum:
              - active
              - scheduled
              - expired
              - exhausted
              - disabled
              - deleted
            type: string
        - description: "For an administrator: the email of the user whose links to list."
          explode: false
          in: query
          name: user
          schema:
            description: "For an administrator: the email of the user whose links to list."
            type: string
        - description: "Which come first: the newest, by default, or those with the most clicks."
          explode: false
          in: query
          name: sort
          schema:
            description: "Which come first: the newest, by default, or those with the most clicks."
            enum:
              - newest
              - clicks
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/LinkPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "501":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Implemented
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List your links
      tags:
        - Links
      x-scope: links:read
    post:
      operationId: create-link
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: Up to 255 characters. For a day, a repeat of the request takes effect once and gets the same answer.
          in: header
          name: Idempotency-Key
          schema:
            description: Up to 255 characters. For a day, a repeat of the request takes effect once and gets the same answer.
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewLink"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Link"
            text/plain:
              schema:
                type: string
          description: "The link, or for Accept: text/plain its short URL"
          headers:
            RateLimit:
              schema:
                type: string
            RateLimit-Limit:
              schema:
                type: string
            RateLimit-Policy:
              schema:
                type: string
            RateLimit-Remaining:
              schema:
                type: string
            RateLimit-Reset:
              schema:
                type: string
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Create a link
      tags:
        - Links
      x-scope: links:write
  /api/v1/links/batch:
    post:
      operationId: create-links
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: Up to 255 characters. For a day, a repeat of the request takes effect once and gets the same answer.
          in: header
          name: Idempotency-Key
          schema:
            description: Up to 255 characters. For a day, a repeat of the request takes effect once and gets the same answer.
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/LinkBatch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/LinkResults"
          description: OK
          headers:
            RateLimit:
              schema:
                type: string
            RateLimit-Limit:
              schema:
                type: string
            RateLimit-Policy:
              schema:
                type: string
            RateLimit-Remaining:
              schema:
                type: string
            RateLimit-Reset:
              schema:
                type: string
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Create up to 1,000 links
      tags:
        - Links
      x-scope: links:write
  /api/v1/links/bulk:
    post:
      description: It answers with a job, whose result counts the links that were changed, were unchanged, and failed. The filters are those of the list.
      operationId: change-links
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/BulkChange"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: Accepted
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "501":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Implemented
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Change all links that match
      tags:
        - Links
      x-scope: links:read and links:write
  /api/v1/links/bulk/undo:
    post:
      description: It answers with a job, whose result also counts the links that were skipped because the same fields had been changed since. It is safe to repeat.
      operationId: undo-change
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Undo"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: Accepted
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Undo a change to many links
      tags:
        - Links
      x-scope: links:read and links:write
  /api/v1/links/channels:
    post:
      operationId: create-channel-links
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: Up to 255 characters. For a day, a repeat of the request takes effect once and gets the same answer.
          in: header
          name: Idempotency-Key
          schema:
            description: Up to 255 characters. For a day, a repeat of the request takes effect once and gets the same answer.
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ChannelLinks"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CreatedLinks"
          description: Created
          headers:
            RateLimit:
              schema:
                type: string
            RateLimit-Limit:
              schema:
                type: string
            RateLimit-Policy:
              schema:
                type: string
            RateLimit-Remaining:
              schema:
                type: string
            RateLimit-Reset:
              schema:
                type: string
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Make one link for each channel, all or none
      tags:
        - UTM
      x-scope: links:write
  /api/v1/links/{code}:
    delete:
      operationId: delete-link
      parameters:
        - description: Percent-encoded, so that a / in it is %2F.
          in: path
          name: code
          required: true
          schema:
            description: Percent-encoded, so that a / in it is %2F.
            type: string
        - description: The link's domain, unless it is the main one.
          explode: false
          in: query
          name: domain
          schema:
            description: The link's domain, unless it is the main one.
            type: string
        - description: Remove it for good, and not to the bin. This also works on a link in the bin.
          explode: false
          in: query
          name: erase
          schema:
            description: Remove it for good, and not to the bin. This also works on a link in the bin.
            type: boolean
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Delete a link
      tags:
        - Links
      x-scope: links:write
    get:
      operationId: get-link
      parameters:
        - description: Percent-encoded, so that a / in it is %2F.
          in: path
          name: code
          required: true
          schema:
            description: Percent-encoded, so that a / in it is %2F.
            type: string
        - description: The link's domain, unless it is the main one.
          explode: false
          in: query
          name: domain
          schema:
            description: The link's domain, unless it is the main one.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Link"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a link
      tags:
        - Links
      x-scope: links:read
    patch:
      operationId: edit-link
      parameters:
        - description: Percent-encoded, so that a / in it is %2F.
          in: path
          name: code
          required: true
          schema:
            description: Percent-encoded, so that a / in it is %2F.
            type: string
        - description: The link's domain, unless it is the main one.
          explode: false
          in: query
          name: domain
          schema:
            description: The link's domain, unless it is the main one.
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/LinkPatch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Link"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Change a link
      tags:
        - Links
      x-scope: links:write
  /api/v1/links/{code}/history:
    get:
      operationId: get-link-history
      parameters:
        - description: Percent-encoded, so that a / in it is %2F.
          in: path
          name: code
          required: true
          schema:
            description: Percent-encoded, so that a / in it is %2F.
            type: string
        - description: The link's domain, unless it is the main one.
          explode: false
          in: query
          name: domain
          schema:
            description: The link's domain, unless it is the main one.
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/HistoryPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List a link's versions
      tags:
        - Links
      x-scope: links:read
  /api/v1/links/{code}/qr:
    get:
      operationId: get-link-qr
      parameters:
        - description: Percent-encoded, so that a / in it is %2F.
          in: path
          name: code
          required: true
          schema:
            description: Percent-encoded, so that a / in it is %2F.
            type: string
        - description: The link's domain, unless it is the main one.
          explode: false
          in: query
          name: domain
          schema:
            description: The link's domain, unless it is the main one.
            type: string
        - explode: false
          in: query
          name: format
          schema:
            default: png
            enum:
              - png
              - svg
              - pdf
            type: string
        - description: Width and height in pixels, or for a PDF in points.
          explode: false
          in: query
          name: size
          schema:
            default: 512
            description: Width and height in pixels, or for a PDF in points.
            format: int64
            maximum: 4096
            minimum: 64
            type: integer
        - description: Of the dark squares, in hex such as 1a56db. By default the domain's brand colour, or else black.
          explode: false
          in: query
          name: color
          schema:
            description: Of the dark squares, in hex such as 1a56db. By default the domain's brand colour, or else black.
            type: string
        - description: In hex; white by default. Colours that would not scan are refused.
          explode: false
          in: query
          name: background
          schema:
            description: In hex; white by default. Colours that would not scan are refused.
            type: string
        - description: "Of error correction: L, M, Q or H. It is M by default, and always H with a logo."
          explode: false
          in: query
          name: level
          schema:
            description: "Of error correction: L, M, Q or H. It is M by default, and always H with a logo."
            type: string
        - description: In squares of the code.
          explode: false
          in: query
          name: margin
          schema:
            default: 4
            description: In squares of the code.
            format: int64
            maximum: 16
            minimum: 0
            type: integer
        - description: Put the domain's logo in the middle.
          explode: false
          in: query
          name: logo
          schema:
            description: Put the domain's logo in the middle.
            type: boolean
      responses:
        "200":
          content:
            application/pdf:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
            image/png:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
            image/svg+xml:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
          description: The short URL as a QR code
          headers:
            Content-Type:
              schema:
                type: string
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a link's QR code
      tags:
        - Links
      x-scope: links:read
  /api/v1/links/{code}/restore:
    post:
      operationId: restore-link
      parameters:
        - description: Percent-encoded, so that a / in it is %2F.
          in: path
          name: code
          required: true
          schema:
            description: Percent-encoded, so that a / in it is %2F.
            type: string
        - description: The link's domain, unless it is the main one.
          explode: false
          in: query
          name: domain
          schema:
            description: The link's domain, unless it is the main one.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Link"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Restore a deleted link
      tags:
        - Links
      x-scope: links:write
  /api/v1/links/{code}/revert:
    post:
      operationId: revert-link
      parameters:
        - description: Percent-encoded, so that a / in it is %2F.
          in: path
          name: code
          required: true
          schema:
            description: Percent-encoded, so that a / in it is %2F.
            type: string
        - description: The link's domain, unless it is the main one.
          explode: false
          in: query
          name: domain
          schema:
            description: The link's domain, unless it is the main one.
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Revert"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Link"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Make a link as it was at a version
      tags:
        - Links
      x-scope: links:read and links:write
  /api/v1/links/{code}/stats:
    delete:
      description: Its clicks and conversions also leave its workspace's statistics. This cannot be undone.
      operationId: reset-link-statistics
      parameters:
        - description: Percent-encoded, so that a / in it is %2F.
          in: path
          name: code
          required: true
          schema:
            description: Percent-encoded, so that a / in it is %2F.
            type: string
        - description: The link's domain, unless it is the main one.
          explode: false
          in: query
          name: domain
          schema:
            description: The link's domain, unless it is the main one.
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Start a link's statistics afresh
      tags:
        - Statistics
      x-scope: links:write
    get:
      operationId: get-link-stats
      parameters:
        - description: Percent-encoded, so that a / in it is %2F.
          in: path
          name: code
          required: true
          schema:
            description: Percent-encoded, so that a / in it is %2F.
            type: string
        - description: The link's domain, unless it is the main one.
          explode: false
          in: query
          name: domain
          schema:
            description: The link's domain, unless it is the main one.
            type: string
        - description: An RFC 3339 time, or a date in tz. By default, 30 days before to.
          explode: false
          in: query
          name: from
          schema:
            description: An RFC 3339 time, or a date in tz. By default, 30 days before to.
            type: string
        - description: An RFC 3339 time, which is left out, or a date in tz, which is counted in. By default, now.
          explode: false
          in: query
          name: to
          schema:
            description: An RFC 3339 time, which is left out, or a date in tz, which is counted in. By default, now.
            type: string
        - description: An IANA time zone such as Europe/Berlin; UTC by default.
          explode: false
          in: query
          name: tz
          schema:
            description: An IANA time zone such as Europe/Berlin; UTC by default.
            type: string
        - description: Of the series; day by default.
          explode: false
          in: query
          name: interval
          schema:
            description: Of the series; day by default.
            enum:
              - hour
              - day
              - month
            type: string
        - explode: false
          in: query
          name: country
          schema:
            type: string
        - explode: false
          in: query
          name: referrer
          schema:
            type: string
        - explode: false
          in: query
          name: browser
          schema:
            type: string
        - explode: false
          in: query
          name: system
          schema:
            type: string
        - explode: false
          in: query
          name: device
          schema:
            type: string
        - description: Adds the figures of the period before.
          explode: false
          in: query
          name: compare
          schema:
            description: Adds the figures of the period before.
            type: boolean
        - description: "For CSV: only this table, with a column for each figure."
          explode: false
          in: query
          name: table
          schema:
            description: "For CSV: only this table, with a column for each figure."
            enum:
              - total
              - series
              - country
              - referrer
              - browser
              - system
              - device
              - destination
              - conversions
              - groups
            type: string
        - description: json by default, or csv if Accept asks for text/csv.
          explode: false
          in: query
          name: format
          schema:
            description: json by default, or csv if Accept asks for text/csv.
            enum:
              - json
              - csv
            type: string
        - description: Sets the arms of a split side by side, as groups.
          explode: false
          in: query
          name: group_by
          schema:
            description: Sets the arms of a split side by side, as groups.
            enum:
              - destination
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Stats"
            text/csv:
              schema:
                type: string
          description: The statistics
          headers:
            Content-Type:
              schema:
                type: string
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a link's statistics
      tags:
        - Statistics
      x-scope: stats:read
  /api/v1/mail/test:
    post:
      operationId: send-test-mail
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/TestMail"
        required: true
      responses:
        "204":
          description: No Content
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "501":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Implemented
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Send a mail now, and learn why if that fails
      tags:
        - Administration
      x-scope: admin
  /api/v1/me:
    get:
      operationId: get-me
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Me"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get yourself, and the key that you are using
      tags:
        - Users
      x-scope: any
  /api/v1/overview:
    get:
      operationId: list-workspace-counts
      parameters:
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Overview"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get the server's totals, and its workspaces with their counts
      tags:
        - Workspaces
      x-scope: admin
  /api/v1/qr-codes:
    get:
      operationId: export-qr-codes
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: Words, each of which must be in the code, the URL, the title or a tag. Case is ignored.
          explode: false
          in: query
          name: q
          schema:
            description: Words, each of which must be in the code, the URL, the title or a tag. Case is ignored.
            type: string
        - description: A tag that the links must have. Repeat it to require several.
          explode: true
          in: query
          name: tag
          schema:
            description: A tag that the links must have. Repeat it to require several.
            items:
              type: string
            type:
              - array
              - "null"
        - description: Links in the bin are listed only with deleted, the latest deleted first.
          explode: false
          in: query
          name: state
          schema:
            description: Links in the bin are listed only with deleted, the latest deleted first.
            enum:
              - active
              - scheduled
              - expired
              - exhausted
              - disabled
              - deleted
            type: string
        - description: "For an administrator: the email of the user whose links to list."
          explode: false
          in: query
          name: user
          schema:
            description: "For an administrator: the email of the user whose links to list."
            type: string
        - explode: false
          in: query
          name: format
          schema:
            default: png
            enum:
              - png
              - svg
              - pdf
            type: string
        - description: Width and height in pixels, or for a PDF in points.
          explode: false
          in: query
          name: size
          schema:
            default: 512
            description: Width and height in pixels, or for a PDF in points.
            format: int64
            maximum: 4096
            minimum: 64
            type: integer
        - description: Of the dark squares, in hex such as 1a56db. By default the domain's brand colour, or else black.
          explode: false
          in: query
          name: color
          schema:
            description: Of the dark squares, in hex such as 1a56db. By default the domain's brand colour, or else black.
            type: string
        - description: In hex; white by default. Colours that would not scan are refused.
          explode: false
          in: query
          name: background
          schema:
            description: In hex; white by default. Colours that would not scan are refused.
            type: string
        - description: "Of error correction: L, M, Q or H. It is M by default, and always H with a logo."
          explode: false
          in: query
          name: level
          schema:
            description: "Of error correction: L, M, Q or H. It is M by default, and always H with a logo."
            type: string
        - description: In squares of the code.
          explode: false
          in: query
          name: margin
          schema:
            default: 4
            description: In squares of the code.
            format: int64
            maximum: 16
            minimum: 0
            type: integer
        - description: Put the domain's logo in the middle.
          explode: false
          in: query
          name: logo
          schema:
            description: Put the domain's logo in the middle.
            type: boolean
        - description: "In place of the filters: a link's code or short URL. Repeat it for up to 1,000."
          explode: true
          in: query
          name: code
          schema:
            description: "In place of the filters: a link's code or short URL. Repeat it for up to 1,000."
            items:
              type: string
            type:
              - array
              - "null"
        - description: "The domain of the codes, unless it is the main one. Without codes: only this domain's links."
          explode: false
          in: query
          name: domain
          schema:
            description: "The domain of the codes, unless it is the main one. Without codes: only this domain's links."
            type: string
      responses:
        "200":
          content:
            application/zip:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
          description: A picture for each link, and links.csv, which lists them
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "501":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Implemented
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get many links' QR codes as a zip
      tags:
        - Links
      x-scope: links:read
  /api/v1/reports:
    get:
      operationId: list-reports
      parameters:
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
        - description: Open reports come oldest first, and closed ones newest first.
          explode: false
          in: query
          name: state
          schema:
            default: open
            description: Open reports come oldest first, and closed ones newest first.
            enum:
              - open
              - closed
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ReportPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List visitors' reports of abuse
      tags:
        - Administration
      x-scope: admin
  /api/v1/reports/{id}:
    delete:
      operationId: dismiss-report
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
        - description: A remark that is kept with the report.
          explode: false
          in: query
          name: note
          schema:
            description: A remark that is kept with the report.
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Close a report, which is then kept
      tags:
        - Administration
      x-scope: admin
  /api/v1/shares:
    get:
      operationId: list-shares
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
        - description: Only the shares of this tag.
          explode: false
          in: query
          name: tag
          schema:
            description: Only the shares of this tag.
            type: string
        - description: Only the shares of this link.
          explode: false
          in: query
          name: code
          schema:
            description: Only the shares of this link.
            type: string
        - description: The link's domain, unless it is the main one.
          explode: false
          in: query
          name: domain
          schema:
            description: The link's domain, unless it is the main one.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SharedReportPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List shares, the newest first
      tags:
        - Shares
      x-scope: links:read
    post:
      operationId: create-share
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewSharedReport"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SharedReport"
          description: Created
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Share the report on a tag or a link
      tags:
        - Shares
      x-scope: links:read and links:write
  /api/v1/shares/{id}:
    delete:
      operationId: revoke-share
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Revoke a share
      tags:
        - Shares
      x-scope: links:write
    get:
      operationId: get-share
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SharedReport"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a share
      tags:
        - Shares
      x-scope: links:read
  /api/v1/stats:
    get:
      operationId: get-stats
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: An RFC 3339 time, or a date in tz. By default, 30 days before to.
          explode: false
          in: query
          name: from
          schema:
            description: An RFC 3339 time, or a date in tz. By default, 30 days before to.
            type: string
        - description: An RFC 3339 time, which is left out, or a date in tz, which is counted in. By default, now.
          explode: false
          in: query
          name: to
          schema:
            description: An RFC 3339 time, which is left out, or a date in tz, which is counted in. By default, now.
            type: string
        - description: An IANA time zone such as Europe/Berlin; UTC by default.
          explode: false
          in: query
          name: tz
          schema:
            description: An IANA time zone such as Europe/Berlin; UTC by default.
            type: string
        - description: Of the series; day by default.
          explode: false
          in: query
          name: interval
          schema:
            description: Of the series; day by default.
            enum:
              - hour
              - day
              - month
            type: string
        - explode: false
          in: query
          name: country
          schema:
            type: string
        - explode: false
          in: query
          name: referrer
          schema:
            type: string
        - explode: false
          in: query
          name: browser
          schema:
            type: string
        - explode: false
          in: query
          name: system
          schema:
            type: string
        - explode: false
          in: query
          name: device
          schema:
            type: string
        - description: Adds the figures of the period before.
          explode: false
          in: query
          name: compare
          schema:
            description: Adds the figures of the period before.
            type: boolean
        - description: "For CSV: only this table, with a column for each figure."
          explode: false
          in: query
          name: table
          schema:
            description: "For CSV: only this table, with a column for each figure."
            enum:
              - total
              - series
              - country
              - referrer
              - browser
              - system
              - device
              - destination
              - conversions
              - groups
            type: string
        - description: json by default, or csv if Accept asks for text/csv.
          explode: false
          in: query
          name: format
          schema:
            description: json by default, or csv if Accept asks for text/csv.
            enum:
              - json
              - csv
            type: string
        - description: Only the links that have this tag now, or with (none) those without any.
          explode: false
          in: query
          name: tag
          schema:
            description: Only the links that have this tag now, or with (none) those without any.
            type: string
        - description: Only the links on this domain.
          explode: false
          in: query
          name: domain
          schema:
            description: Only the links on this domain.
            type: string
        - description: Only the links whose destination has this value now, or with (none) those without one.
          explode: false
          in: query
          name: utm_source
          schema:
            description: Only the links whose destination has this value now, or with (none) those without one.
            type: string
        - description: Like utm_source.
          explode: false
          in: query
          name: utm_medium
          schema:
            description: Like utm_source.
            type: string
        - description: Like utm_source.
          explode: false
          in: query
          name: utm_campaign
          schema:
            description: Like utm_source.
            type: string
        - description: Adds groups. A link counts in each of its tags.
          explode: false
          in: query
          name: group_by
          schema:
            description: Adds groups. A link counts in each of its tags.
            enum:
              - link
              - tag
              - domain
              - utm_source
              - utm_medium
              - utm_campaign
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Stats"
            text/csv:
              schema:
                type: string
          description: The statistics
          headers:
            Content-Type:
              schema:
                type: string
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get the statistics of all or some of your links
      tags:
        - Statistics
      x-scope: stats:read
  /api/v1/tags:
    get:
      operationId: list-tags
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
        - description: A part of the name. Case is ignored.
          explode: false
          in: query
          name: q
          schema:
            description: A part of the name. Case is ignored.
            type: string
        - description: "For an administrator: the email of the user whose tags to list."
          explode: false
          in: query
          name: user
          schema:
            description: "For an administrator: the email of the user whose tags to list."
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TagPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List the tags, with how many links have each
      tags:
        - Tags
      x-scope: links:read
  /api/v1/tags/{name}:
    delete:
      operationId: remove-tag
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: Percent-encoded, so that a / in it is %2F. Case is ignored.
          in: path
          name: name
          required: true
          schema:
            description: Percent-encoded, so that a / in it is %2F. Case is ignored.
            type: string
        - description: "For an administrator: the email of the user whose links to change."
          explode: false
          in: query
          name: user
          schema:
            description: "For an administrator: the email of the user whose links to change."
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BulkResult"
          description: The links were few, and have been changed
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: The links are many, and this job changes them
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Take a tag off all links
      tags:
        - Tags
      x-scope: links:read and links:write
    patch:
      operationId: rename-tag
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: Percent-encoded, so that a / in it is %2F. Case is ignored.
          in: path
          name: name
          required: true
          schema:
            description: Percent-encoded, so that a / in it is %2F. Case is ignored.
            type: string
        - description: "For an administrator: the email of the user whose links to change."
          explode: false
          in: query
          name: user
          schema:
            description: "For an administrator: the email of the user whose links to change."
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/TagPatch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BulkResult"
          description: The links were few, and have been changed
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: The links are many, and this job changes them
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Rename a tag, or merge it into another
      tags:
        - Tags
      x-scope: links:read and links:write
  /api/v1/trending:
    get:
      description: An administrator who names no workspace gets those of all.
      operationId: get-trending
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: The present one, in UTC. A week begins on Monday.
          explode: false
          in: query
          name: period
          schema:
            default: day
            description: The present one, in UTC. A week begins on Monday.
            enum:
              - day
              - week
              - month
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 100
            minimum: 1
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Trending"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get your most clicked links of the day, week or month
      tags:
        - Statistics
      x-scope: links:read
  /api/v1/users:
    get:
      operationId: list-users
      parameters:
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/UserPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List all users
      tags:
        - Users
      x-scope: admin
    post:
      operationId: create-user
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewUser"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CreatedUser"
          description: Created
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Create or invite a user
      tags:
        - Users
      x-scope: admin
  /api/v1/users/{user}:
    delete:
      operationId: delete-user
      parameters:
        - description: An id or an email.
          in: path
          name: user
          required: true
          schema:
            description: An id or an email.
            type: string
        - description: The email of whoever gets their links and boards. Required if they have any.
          explode: false
          in: query
          name: transfer_to
          schema:
            description: The email of whoever gets their links and boards. Required if they have any.
            type: string
        - description: Hand a disabled user's links over turned off. By default each keeps its own state.
          explode: false
          in: query
          name: keep_disabled
          schema:
            description: Hand a disabled user's links over turned off. By default each keeps its own state.
            type: boolean
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Delete a user
      tags:
        - Users
      x-scope: admin
    get:
      operationId: get-user
      parameters:
        - description: An id or an email.
          in: path
          name: user
          required: true
          schema:
            description: An id or an email.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/User"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a user
      tags:
        - Users
      x-scope: any
    patch:
      operationId: edit-user
      parameters:
        - description: An id or an email.
          in: path
          name: user
          required: true
          schema:
            description: An id or an email.
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/UserPatch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/User"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Change, lock, disable or verify a user
      tags:
        - Users
      x-scope: all
  /api/v1/users/{user}/confirmation:
    post:
      operationId: send-confirmation
      parameters:
        - description: An id or an email.
          in: path
          name: user
          required: true
          schema:
            description: An id or an email.
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "501":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Implemented
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Mail a user a link that confirms their address
      tags:
        - Users
      x-scope: all
  /api/v1/users/{user}/reset:
    post:
      operationId: reset-password
      parameters:
        - description: An id or an email.
          in: path
          name: user
          required: true
          schema:
            description: An id or an email.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PasswordLink"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Make a link by which a user sets their password
      tags:
        - Users
      x-scope: admin
  /api/v1/users/{user}/sessions:
    delete:
      operationId: sign-out-user
      parameters:
        - description: An id or an email.
          in: path
          name: user
          required: true
          schema:
            description: An id or an email.
            type: string
      responses:
        "204":
          description: No Content
          headers:
            Shortlist-Ended-Sessions:
              schema:
                description: How many sessions the user had.
                format: int64
                type: integer
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: End all of a user's sessions
      tags:
        - Users
      x-scope: all
    get:
      operationId: list-sessions
      parameters:
        - description: An id or an email.
          in: path
          name: user
          required: true
          schema:
            description: An id or an email.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SessionList"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List where a user is signed in
      tags:
        - Users
      x-scope: all
  /api/v1/users/{user}/sessions/{session}:
    delete:
      operationId: end-session
      parameters:
        - description: An id or an email.
          in: path
          name: user
          required: true
          schema:
            description: An id or an email.
            type: string
        - description: The session's id.
          in: path
          name: session
          required: true
          schema:
            description: The session's id.
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: End one session
      tags:
        - Users
      x-scope: all
  /api/v1/users/{user}/sign-in-link:
    post:
      operationId: new-sign-in-link
      parameters:
        - description: An id or an email.
          in: path
          name: user
          required: true
          schema:
            description: An id or an email.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SignInLink"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Make a link that signs an administrator in, from the server's own machine
      tags:
        - Users
      x-scope: the server's own key
  /api/v1/users/{user}/sso:
    delete:
      operationId: unbind-user
      parameters:
        - description: An id or an email.
          in: path
          name: user
          required: true
          schema:
            description: An id or an email.
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Remove a user's binding to single sign-on, and end their sessions
      tags:
        - Users
      x-scope: admin
  /api/v1/users/{user}/two-factor:
    delete:
      operationId: reset-two-factor
      parameters:
        - description: An id or an email.
          in: path
          name: user
          required: true
          schema:
            description: An id or an email.
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Remove another user's second factor, and end their sessions
      tags:
        - Users
      x-scope: admin
  /api/v1/utm-presets:
    get:
      operationId: list-utm-presets
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/UTMPresetList"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List the UTM presets
      tags:
        - UTM
      x-scope: links:read
  /api/v1/utm-presets/{name}:
    delete:
      operationId: delete-utm-preset
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: Up to 50 characters, percent-encoded. Case is ignored.
          in: path
          name: name
          required: true
          schema:
            description: Up to 50 characters, percent-encoded. Case is ignored.
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Delete a UTM preset
      tags:
        - UTM
      x-scope: links:write
    put:
      operationId: save-utm-preset
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
        - description: Up to 50 characters, percent-encoded. Case is ignored.
          in: path
          name: name
          required: true
          schema:
            description: Up to 50 characters, percent-encoded. Case is ignored.
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/UTMValues"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/UTMPreset"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Add or replace a UTM preset
      tags:
        - UTM
      x-scope: links:write
  /api/v1/webhooks:
    get:
      operationId: list-webhooks
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/WebhookList"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List a workspace's webhooks
      tags:
        - Webhooks
      x-scope: links:write or boards:write, and those that read the webhook's events
    post:
      operationId: create-webhook
      parameters:
        - description: A workspace's slug, personal, or for an administrator's reads all. By default, the key's workspace or else your personal one.
          in: query
          name: workspace
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewWebhook"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CreatedWebhook"
          description: Created
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Create a webhook
      tags:
        - Webhooks
      x-scope: links:write or boards:write, and those that read the webhook's events
  /api/v1/webhooks/{id}:
    delete:
      operationId: delete-webhook
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Delete a webhook
      tags:
        - Webhooks
      x-scope: links:write or boards:write, and those that read the webhook's events
    get:
      operationId: get-webhook
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Webhook"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a webhook
      tags:
        - Webhooks
      x-scope: links:write or boards:write, and those that read the webhook's events
    patch:
      operationId: edit-webhook
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/WebhookPatch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Webhook"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Change a webhook, or turn it on or off
      tags:
        - Webhooks
      x-scope: links:write or boards:write, and those that read the webhook's events
  /api/v1/webhooks/{id}/deliveries:
    get:
      operationId: list-deliveries
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
        - description: Only the deliveries in this state.
          explode: false
          in: query
          name: state
          schema:
            description: Only the deliveries in this state.
            enum:
              - pending
              - delivered
              - failed
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DeliveryPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List a webhook's deliveries, newest first
      tags:
        - Webhooks
      x-scope: links:write or boards:write, and those that read the webhook's events
  /api/v1/webhooks/{id}/deliveries/{delivery}:
    get:
      operationId: get-delivery
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
        - in: path
          name: delivery
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Delivery"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a delivery, with its data
      tags:
        - Webhooks
      x-scope: links:write or boards:write, and those that read the webhook's events
  /api/v1/webhooks/{id}/deliveries/{delivery}/resend:
    post:
      operationId: resend-delivery
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
        - in: path
          name: delivery
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Delivery"
          description: Accepted
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Send a delivery again
      tags:
        - Webhooks
      x-scope: links:write or boards:write, and those that read the webhook's events
  /api/v1/webhooks/{id}/test:
    post:
      operationId: test-webhook
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Delivery"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Send a test message, and wait for the receiver's answer
      tags:
        - Webhooks
      x-scope: links:write or boards:write, and those that read the webhook's events
  /api/v1/workspaces:
    get:
      operationId: list-workspaces
      parameters:
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
        - description: "For an administrator: only the workspaces that you are a member of."
          explode: false
          in: query
          name: mine
          schema:
            description: "For an administrator: only the workspaces that you are a member of."
            type: boolean
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/WorkspacePage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List your workspaces with your role, or as an administrator all
      tags:
        - Workspaces
      x-scope: any
    post:
      operationId: create-workspace
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewWorkspace"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Workspace"
          description: Created
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Create a shared workspace
      tags:
        - Workspaces
      x-scope: admin
  /api/v1/workspaces/{slug}:
    delete:
      operationId: delete-workspace
      parameters:
        - in: path
          name: slug
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Delete a workspace that has no links or boards
      tags:
        - Workspaces
      x-scope: all
    get:
      operationId: get-workspace
      parameters:
        - in: path
          name: slug
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Workspace"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Get a workspace
      tags:
        - Workspaces
      x-scope: any
    patch:
      operationId: edit-workspace
      parameters:
        - in: path
          name: slug
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/WorkspacePatch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Workspace"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Rename a workspace, or set its quotas
      tags:
        - Workspaces
      x-scope: all
  /api/v1/workspaces/{slug}/groups:
    get:
      operationId: list-workspace-groups
      parameters:
        - in: path
          name: slug
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/WorkspaceGroups"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List the groups that have a role
      tags:
        - Workspaces
      x-scope: all
  /api/v1/workspaces/{slug}/groups/{name}:
    delete:
      operationId: remove-workspace-group
      parameters:
        - in: path
          name: slug
          required: true
          schema:
            type: string
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Take a group's role away
      tags:
        - Workspaces
      x-scope: all
    put:
      operationId: set-workspace-group
      parameters:
        - in: path
          name: slug
          required: true
          schema:
            type: string
        - in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RoleChange"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/WorkspaceGroup"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Give everyone in a group a role
      tags:
        - Workspaces
      x-scope: all
  /api/v1/workspaces/{slug}/members:
    get:
      operationId: list-workspace-members
      parameters:
        - in: path
          name: slug
          required: true
          schema:
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/WorkspaceMemberPage"
          description: OK
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: List a workspace's members
      tags:
        - Workspaces
      x-scope: all
  /api/v1/workspaces/{slug}/members/{email}:
    delete:
      operationId: remove-workspace-member
      parameters:
        - in: path
          name: slug
          required: true
          schema:
            type: string
        - in: path
          name: email
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
          headers:
            Shortlist-Kept-Role:
              schema:
                description: Any role that they keep, through a group or as an administrator.
                type: string
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Remove a member, or leave
      tags:
        - Workspaces
      x-scope: all
    put:
      operationId: set-workspace-member
      parameters:
        - in: path
          name: slug
          required: true
          schema:
            type: string
        - in: path
          name: email
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RoleChange"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AddedMember"
          description: OK
        "400":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Bad Request
        "401":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unauthorized
        "403":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Forbidden
        "404":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Not Found
        "408":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Timeout
        "409":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Conflict
        "413":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Request Entity Too Large
        "422":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Unprocessable Entity
        "429":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Too Many Requests
        "500":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Internal Server Error
        "503":
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Service Unavailable
      summary: Give someone a role, and invite them if they have no account
      tags:
        - Workspaces
      x-scope: all
security:
  - key: []
servers:
  - url: https://your.domain
webhooks:
  board.final:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                data:
                  $ref: "#/components/schemas/FinalRanking"
                timestamp:
                  description: When the event happened.
                  format: date-time
                  type: string
                type:
                  enum:
                    - board.final
                  type: string
              required:
                - type
                - timestamp
                - data
              type: object
        required: true
      responses:
        2XX:
          description: The receiver has taken the message.
      security:
        - {}
      summary: A board's period is final, with its winners
      tags:
        - Webhooks
  board.leader_changed:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                data:
                  $ref: "#/components/schemas/LeaderChange"
                timestamp:
                  description: When the event happened.
                  format: date-time
                  type: string
                type:
                  enum:
                    - board.leader_changed
                  type: string
              required:
                - type
                - timestamp
                - data
              type: object
        required: true
      responses:
        2XX:
          description: The receiver has taken the message.
      security:
        - {}
      summary: A board has a new leader
      tags:
        - Webhooks
  clicks:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                data:
                  $ref: "#/components/schemas/ClickBatch"
                timestamp:
                  description: When the event happened.
                  format: date-time
                  type: string
                type:
                  enum:
                    - clicks
                  type: string
              required:
                - type
                - timestamp
                - data
              type: object
        required: true
      responses:
        2XX:
          description: The receiver has taken the message.
      security:
        - {}
      summary: Links are clicked; sent in batches
      tags:
        - Webhooks
  conversion.created:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                data:
                  $ref: "#/components/schemas/CountedConversion"
                timestamp:
                  description: When the event happened.
                  format: date-time
                  type: string
                type:
                  enum:
                    - conversion.created
                  type: string
              required:
                - type
                - timestamp
                - data
              type: object
        required: true
      responses:
        2XX:
          description: The receiver has taken the message.
      security:
        - {}
      summary: A conversion is counted
      tags:
        - Webhooks
  job.finished:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                data:
                  $ref: "#/components/schemas/Job"
                timestamp:
                  description: When the event happened.
                  format: date-time
                  type: string
                type:
                  enum:
                    - job.finished
                  type: string
              required:
                - type
                - timestamp
                - data
              type: object
        required: true
      responses:
        2XX:
          description: The receiver has taken the message.
      security:
        - {}
      summary: A job, such as an import, has ended
      tags:
        - Webhooks
  link.created:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                data:
                  anyOf:
                    - $ref: "#/components/schemas/Link"
                    - $ref: "#/components/schemas/GoneLink"
                timestamp:
                  description: When the event happened.
                  format: date-time
                  type: string
                type:
                  enum:
                    - link.created
                  type: string
              required:
                - type
                - timestamp
                - data
              type: object
        required: true
      responses:
        2XX:
          description: The receiver has taken the message.
      security:
        - {}
      summary: A link is made or imported
      tags:
        - Webhooks
  link.deleted:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                data:
                  anyOf:
                    - $ref: "#/components/schemas/Link"
                    - $ref: "#/components/schemas/GoneLink"
                timestamp:
                  description: When the event happened.
                  format: date-time
                  type: string
                type:
                  enum:
                    - link.deleted
                  type: string
              required:
                - type
                - timestamp
                - data
              type: object
        required: true
      responses:
        2XX:
          description: The receiver has taken the message.
      security:
        - {}
      summary: A link is deleted or moved away
      tags:
        - Webhooks
  link.exhausted:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                data:
                  anyOf:
                    - $ref: "#/components/schemas/Link"
                    - $ref: "#/components/schemas/GoneLink"
                timestamp:
                  description: When the event happened.
                  format: date-time
                  type: string
                type:
                  enum:
                    - link.exhausted
                  type: string
              required:
                - type
                - timestamp
                - data
              type: object
        required: true
      responses:
        2XX:
          description: The receiver has taken the message.
      security:
        - {}
      summary: A link's last allowed visit is used
      tags:
        - Webhooks
  link.expiring:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                data:
                  anyOf:
                    - $ref: "#/components/schemas/Link"
                    - $ref: "#/components/schemas/GoneLink"
                timestamp:
                  description: When the event happened.
                  format: date-time
                  type: string
                type:
                  enum:
                    - link.expiring
                  type: string
              required:
                - type
                - timestamp
                - data
              type: object
        required: true
      responses:
        2XX:
          description: The receiver has taken the message.
      security:
        - {}
      summary: A link will expire within a week
      tags:
        - Webhooks
  link.reported:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                data:
                  anyOf:
                    - $ref: "#/components/schemas/Link"
                    - $ref: "#/components/schemas/GoneLink"
                timestamp:
                  description: When the event happened.
                  format: date-time
                  type: string
                type:
                  enum:
                    - link.reported
                  type: string
              required:
                - type
                - timestamp
                - data
              type: object
        required: true
      responses:
        2XX:
          description: The receiver has taken the message.
      security:
        - {}
      summary: A visitor reports a link as abusive
      tags:
        - Webhooks
  link.updated:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                data:
                  anyOf:
                    - $ref: "#/components/schemas/Link"
                    - $ref: "#/components/schemas/GoneLink"
                timestamp:
                  description: When the event happened.
                  format: date-time
                  type: string
                type:
                  enum:
                    - link.updated
                  type: string
              required:
                - type
                - timestamp
                - data
              type: object
        required: true
      responses:
        2XX:
          description: The receiver has taken the message.
      security:
        - {}
      summary: A link is changed, restored or moved here
      tags:
        - Webhooks
