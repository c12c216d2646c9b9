#include "demo/server.h"

#include <microhttpd.h>
#include <netinet/in.h>

#include "demo/replies.h"
#include "demo/role.h"

static enum MHD_Result send_reply(struct MHD_Connection *connection, unsigned status,
                                  const char *content_type, const struct strbuf *body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body->length, body->data, MHD_RESPMEM_MUST_COPY);

    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
    const enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request)
{
    struct stages *stages = context;
    const struct endpoint *endpoint = strcmp(method, "GET") == 0 ? replies_find(path) : NULL;
    struct strbuf body = {0};

    (void)version;
    (void)upload;
    /* An answer given before the whole request has been read would close the connection. */
    if (!*request || *upload_size > 0) {
        *request = stages;
        *upload_size = 0;
        return MHD_YES;
    }
    if (endpoint) {
        pthread_mutex_lock(&stages->lock);
        endpoint->write(stages, &body);
        pthread_mutex_unlock(&stages->lock);
    } else {
        strbuf_add_text(&body, "{\"code\":404,\"message\":\"Not Found\"}");
    }
    const enum MHD_Result result =
        endpoint ? send_reply(connection, MHD_HTTP_OK, endpoint->content_type, &body)
                 : send_reply(connection, MHD_HTTP_NOT_FOUND, "Application/JSON", &body);
    strbuf_free(&body);
    return result;
}

void server_run(struct demo *demo)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct MHD_Daemon *server =
        MHD_start_daemon(MHD_NO_FLAG, 0, NULL, NULL, answer, stages_start(demo),
                         MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_END);

    if (!server)
        demo_fail("cannot listen on loopback");
    demo->http_port = MHD_get_daemon_info(server, MHD_DAEMON_INFO_BIND_PORT)->port;
    demo->up[ROLE_SERVER] = true;
    while (MHD_run_wait(server, -1) == MHD_YES)
        continue;
}
