# Built from the top of the checkout: docker build -f deploy/Dockerfile .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY client client
COPY cmd cmd
COPY internal internal
RUN CGO_ENABLED=0 go build -trimpath -o /shortlist ./cmd/shortlist

FROM alpine:3
RUN adduser -D -h /data shortlist
COPY --from=build /shortlist /usr/local/bin/
USER shortlist
WORKDIR /data
ENV SHORTLIST_LISTEN=:8080
EXPOSE 8080
HEALTHCHECK CMD ["wget", "-qO", "/dev/null", "http://127.0.0.1:8080/-/healthz"]
ENTRYPOINT ["shortlist"]
CMD ["serve"]
