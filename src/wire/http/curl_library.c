#include "wire/http/curl_library.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#ifdef LINKED_CURL
#define FUNCTION(name)                                                                             \
    {                                                                                              \
        offsetof(struct curl_library, name), (void (*)(void))curl_##name                           \
    }
#else
#define FUNCTION(name)                                                                             \
    {                                                                                              \
        offsetof(struct curl_library, name), .symbol = "curl_" #name                               \
    }
#endif

static const struct function {
    size_t offset;
    void (*address)(void);
    const char *symbol;
} functions[] = {
    FUNCTION(global_init),      FUNCTION(version_info),        FUNCTION(getdate),
    FUNCTION(slist_append),     FUNCTION(slist_free_all),      FUNCTION(easy_init),
    FUNCTION(easy_setopt),      FUNCTION(easy_getinfo),        FUNCTION(easy_strerror),
    FUNCTION(easy_cleanup),     FUNCTION(multi_init),          FUNCTION(multi_setopt),
    FUNCTION(multi_add_handle), FUNCTION(multi_remove_handle), FUNCTION(multi_socket_action),
    FUNCTION(multi_info_read),  FUNCTION(multi_cleanup),
};

#ifdef LINKED_CURL
static bool bind_functions(struct curl_library *library, struct error *error)
{
    (void)error;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        memcpy((char *)library + functions[i].offset, &functions[i].address,
               sizeof functions[i].address);
    return true;
}
#else
static bool bind_functions(struct curl_library *library, struct error *error)
{
    static const char *const names[] = {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl-nss.so.4"};
    void *handle = dlopen(names[0], RTLD_LAZY | RTLD_LOCAL);

    if (!handle)
        error_set(error, "cannot load libcurl, which must be installed: %s", dlerror());
    for (size_t i = 1; !handle && i < COUNT_OF(names); i++)
        handle = dlopen(names[i], RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        return false;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *address = dlsym(handle, functions[i].symbol);

        if (!address)
            return failed(error, "libcurl has no %s", functions[i].symbol);
        memcpy((char *)library + functions[i].offset, &address, sizeof address);
    }
    return true;
}
#endif

const struct curl_library *curl_library_load(struct error *error)
{
    static struct curl_library library;
    static bool loaded;

    if (!loaded && bind_functions(&library, error)) {
        loaded = library.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
        if (!loaded)
            error_set(error, "cannot start libcurl");
    }
    return loaded ? &library : NULL;
}
