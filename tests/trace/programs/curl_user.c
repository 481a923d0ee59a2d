// Fetches the file: address that it is given. Every secret here holds "hush".
#define CURL_DISABLE_DEPRECATION
#include <curl/curl.h>

static void set_secrets(CURL *easy)
{
    curl_free(curl_easy_escape(easy, "hush a/b", 0));
    curl_easy_setopt(easy, CURLOPT_PASSWORD, "hush a/b");
    curl_easy_setopt(easy, CURLOPT_USERPWD, "ann:hush1");
    curl_easy_setopt(easy, CURLOPT_XOAUTH2_BEARER, "hush2");
    curl_easy_setopt(easy, CURLOPT_REFERER,
                     "https://ann:hush@3@host.invalid/?page=2&api_key=hush4");
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, "{\"user\": \"ann\", \"password\": \"hush\\\"5\"}");
    curl_easy_setopt(easy, CURLOPT_SSLKEY_BLOB, (&(struct curl_blob){"hush in PEM", 11, 1}));

    struct curl_httppost *first = NULL, *last = NULL;
    curl_formadd(&first, &last, CURLFORM_COPYNAME, "token", CURLFORM_COPYCONTENTS, "hush6",
                 CURLFORM_END);
    curl_formfree(first);
    curl_mime *form = curl_mime_init(easy);
    curl_mimepart *part = curl_mime_addpart(form);
    curl_mime_data(part, "hush9", CURL_ZERO_TERMINATED);
    curl_mime_name(part, "password");
    curl_mime_free(form);
    CURLU *url = curl_url();
    curl_url_set(url, CURLUPART_PASSWORD, "hush7", 0);
    curl_url_cleanup(url);
}

int main(int argc, char **argv)
{
    CURL *easy = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Authorization: Bearer hush8");
    curl_slist_append(headers, "Accept: */*");
    curl_easy_setopt(easy, CURLOPT_URL, argv[argc - 1]);
    curl_easy_setopt(easy, CURLOPT_VERBOSE, 0L);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_HTTPAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST);
    curl_easy_setopt(easy, CURLOPT_SSLVERSION,
                     (long)CURL_SSLVERSION_TLSv1_2 | CURL_SSLVERSION_MAX_TLSv1_3);
    set_secrets(easy);

    CURLM *multi = curl_multi_init();
    curl_multi_add_handle(multi, easy);
    int left = 1;
    while (left)
        curl_multi_perform(multi, &left);
    curl_multi_info_read(multi, &left);
    curl_off_t size;
    double seconds;
    curl_easy_getinfo(easy, CURLINFO_SIZE_DOWNLOAD_T, &size);
    curl_easy_getinfo(easy, CURLINFO_TOTAL_TIME, &seconds);
    curl_multi_remove_handle(multi, easy);
    curl_multi_cleanup(multi);
    curl_easy_cleanup(easy);
    curl_slist_free_all(headers);
    return 0;
}
